import { z } from "zod/v3";
import { isObject } from "../../os/json/json.js";
import type { Adapter } from "../acp/adapter.js";
import { isEdit, namedPaths } from "../acp/tool-calls.js";
import { copySession } from "./home.js";
import { setUp, withoutProject } from "./launch.js";
import { EVENTS, watch } from "./watcher.js";

const NAMESPACE = "github.com/copilot";

const diffSchema = z.object({ diff: z.string() }).catch({ diff: "" });

export const adapter: Adapter = {
  args: ["--acp"],
  majors: [1],
  oldest: "1.0.81",
  subscription: { method: `${NAMESPACE}/sessionEvent`, meta: { [NAMESPACE]: { events: EVENTS } } },
  watch,
  failedPrompt: "kept",
  setUp,
  withoutProject,
  copySession,
  instructions: [["AGENTS.md", "CLAUDE.md", "GEMINI.md"], [".github/copilot-instructions.md"]],
  refusal:
    /^\{"message":"(Permission to run this tool was denied|Tool '(view|grep|rg|glob|edit|apply_patch|web_fetch)' does not exist)/,

  isFromSubagent: (update) =>
    !("toolCallId" in update) && isObject(update._meta?.[NAMESPACE]) && "agentId" in update._meta[NAMESPACE],

  targetOfCall(call) {
    // It asks about each path beyond its cwd as a read, whether that is to read, search or edit. An edit then asks again.
    if (call.kind === "read") return { kind: "search", paths: namedPaths(call) };
    if (!isEdit(call)) return undefined;
    // Only the diff names the file that a patch moves away.
    const source = /^--- a(?!\/dev\/null$)(\/.*)$/m.exec(diffSchema.parse(call.rawInput).diff)?.[1];
    return { kind: "edit", paths: [namedPaths(call), source ?? []].flat() };
  },
};
