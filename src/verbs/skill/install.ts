import { mkdirSync, renameSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, resolve } from "node:path";
import { z } from "zod/v3";
import { requireUnconfined } from "../../agents/rights/rights.js";
import { refuseInSandbox } from "../../agents/transition.js";
import { resultKind } from "../../contract/envelope.js";
import { messageOf, OrcrError } from "../../contract/errors.js";
import { readOwnFile } from "../../os/files.js";
import { sha256 } from "../../os/hash.js";
import { BUILT_IN_PROVIDERS } from "../../providers/registry.js";
import { toggle } from "../shared/inputs.js";
import { readSkill, SKILL_FILE } from "../shared/skill.js";
import { defineVerb } from "../shared/verb.js";

const fileSchema = z.lazy(() =>
  z.object({
    provider: z.string(),
    path: z.string(),
    status: z.enum(["created", "updated", "unchanged"]),
    backup: z.string().nullable().describe("Where the different file that was there has gone."),
  }),
);
type Installed = z.infer<typeof fileSchema>;

const installationResult = resultKind("skill_installation", () => z.object({ files: z.array(fileSchema) }));

export default defineVerb({
  summary: "Put the skill where agents look for skills.",
  details: "Run it again after an upgrade. A file that differs is kept beside the new one. No settings are changed.",
  examples: [
    ["For all your projects", "orcr skill install"],
    ["For everyone who works on this one", "orcr skill install --project"],
  ],
  input: { project: toggle.describe("Install it in this directory, to be committed, instead of in your home.") },
  results: [installationResult],
  errors: [],
  async run({ project }, context) {
    const { caller, runtime, env, cwd } = await context.connect({ despiteConfig: true });
    refuseInSandbox(runtime);
    requireUnconfined(caller, "install a skill");
    const { text } = readSkill();
    const files = BUILT_IN_PROVIDERS.flatMap(({ name, skills }) => {
      if (!skills) return [];
      const moved = !project && skills.homeVariable && env[skills.homeVariable];
      const folder = moved || resolve(project ? cwd() : env.HOME || homedir(), skills.folder);
      const path = resolve(folder, "skills", SKILL_FILE);
      return { provider: name, path, ...install(path, text) };
    });
    return { result: { files } };
  },
});

function install(path: string, text: string): Pick<Installed, "status" | "backup"> {
  try {
    const old = readOwnFile(path);
    // git may check a committed skill out with other line ends.
    if (old?.replace(/^\uFEFF|\r(?=\n)/g, "") === text) return { status: "unchanged", backup: null };
    const backup = old === null ? null : `${path}.${sha256(old).slice(0, 8)}.bak`;
    if (backup) renameSync(path, backup);
    mkdirSync(dirname(path), { recursive: true });
    // Never through a link, which a cloned project may have pointed anywhere.
    writeFileSync(path, text, { flag: "wx" });
    return { status: backup ? "updated" : "created", backup };
  } catch (thrown) {
    throw new OrcrError("invalid_input", `Can't install the skill as ${path}: ${messageOf(thrown)}`, {
      hint: "Make that a place where you can write a file, then run this again.",
      details: { path },
    });
  }
}
