import { existsSync } from "node:fs";
import { join } from "node:path";
import { z } from "zod/v3";
import { blockedOn, blockedOnQuestions } from "../../contract/session.js";
import type { Permissions } from "../../contract/vocabulary.js";
import { userHome } from "../../os/environment.js";
import { projectFolders, realPathOf } from "../../os/files.js";
import type { Adapter, Decision, Reply, Setup } from "../acp/adapter.js";
import { refuseUntrusted } from "../acp/setup.js";
import type { Installation } from "../shared/provider.js";
import type { Launch } from "../shared/session.js";
import { watch } from "./endings.js";

export const adapter: Adapter = {
  args: ["acp"],
  checksLogin: true,
  watch,
  setUp,
  withoutProject,
  requests: {
    "cursor/ask_question": askQuestion,
    "cursor/create_plan": createPlan,
    // These only inform, yet may come as requests.
    "cursor/update_todos": () => ({ response: {} }),
    "cursor/task": () => ({ response: {} }),
    "cursor/generate_image": () => ({ response: {} }),
  },
};

const questionsSchema = z.object({
  questions: z.array(
    z.object({
      id: z.string(),
      prompt: z.string(),
      options: z.array(z.object({ id: z.string(), label: z.string() })),
      allowMultiple: z.boolean().nullish(),
    }),
  ),
});

function askQuestion(params: unknown): Decision {
  const { questions } = questionsSchema.parse(params);
  return {
    blocked: blockedOnQuestions(
      questions.map(({ id, prompt, options, allowMultiple }) => ({
        id,
        text: prompt,
        options: options.map(({ label }) => ({ label, description: null })),
        multiple: allowMultiple ?? false,
      })),
    ),
    replyTo(answer) {
      if (answer.kind !== "question") return outcome("skipped");
      const answers = questions.map(({ id, options }) => ({
        questionId: id,
        selectedOptionIds: (answer.answers[id] ?? []).map((label) => options.find((one) => one.label === label)?.id),
      }));
      if (answers.every(({ selectedOptionIds }) => selectedOptionIds.every((id) => id !== undefined))) {
        return outcome("answered", { answers });
      }
      // An answer can only name options, so free text travels as the reason for choosing none.
      const lines = questions.map(({ id, prompt }) => `${prompt} ${(answer.answers[id] ?? []).join(", ")}`);
      return outcome("skipped", { reason: `The user answered in their own words:\n${lines.join("\n")}` });
    },
  };
}

const planSchema = z.object({ plan: z.string() }).passthrough();

/** Cursor carries out a plan that is accepted, so an agent that may change nothing is asked to report it instead. */
function createPlan(params: unknown, permissions: Permissions): Decision {
  const use = { tool: "create_plan", input: planSchema.parse(params) };
  if (permissions === "bypass" || permissions === "workspace") return outcome("accepted");
  if (permissions !== "edit") {
    return outcome("rejected", { reason: "Nothing may be changed here. Give the whole plan as your final answer." });
  }
  return {
    blocked: blockedOn("permission", `Approval is needed for this plan:\n${use.input.plan}`, use),
    replyTo(answer) {
      if (answer.kind === "permission" && answer.allow) return outcome("accepted");
      const reason = answer.kind === "permission" ? answer.reason : null;
      return { ...outcome("rejected", reason ? { reason } : {}), denied: use };
    },
  };
}

function outcome(name: string, more: object = {}): Reply {
  return { response: { outcome: { outcome: name, ...more } } };
}

const MODES = { plan: "plan", read_only: "ask", workspace: "agent", edit: "agent", bypass: "agent" };

/** What can make Cursor run a program or skip an approval. It also runs the hooks that are meant for Claude Code. */
const SETTINGS = [
  ...["cli.json", "hooks.json", "mcp.json", "sandbox.json", "settings.json", "plugins"].map(
    (name) => `.cursor/${name}`,
  ),
  ...[".claude/settings.json", ".claude/settings.local.json"],
];

export async function setUp(launch: Launch): Promise<Setup> {
  if (!launch.loadsProject) await withoutProject(launch);
  return {
    mode: MODES[launch.permissions],
    // Its commands inherit its whole environment, so every secret but its own key is removed from that.
    unset: launch.bounds?.withheld.filter((name) => !name.startsWith("CURSOR_")),
    readsInstructions: true,
  };
}

/** Cursor has no known way to leave a project's settings out, so it isn't started where there are any. */
export async function withoutProject<Source extends Installation>(source: Source): Promise<Source> {
  const folders = projectFolders(source.cwd).filter((folder) => folder !== realPathOf(userHome(source.env)));
  const found = folders.flatMap((folder) => SETTINGS.map((name) => join(folder, name))).filter(existsSync);
  refuseUntrusted("cursor", found, "another provider");
  return source;
}
