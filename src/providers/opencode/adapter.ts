import { z } from "zod/v3";
import { expandHome } from "../../os/environment.js";
import { isObject } from "../../os/json/json.js";
import type { Adapter } from "../acp/adapter.js";
import { targetOfCall } from "../acp/tool-calls.js";
import { areSubagentsRunning } from "./database.js";
import { majorOf, setUp, withoutProject } from "./launch.js";
import { probe, seesImages } from "./models.js";
import { UNAPPROVED } from "./shell.js";
import { watch } from "./watcher.js";

const inputSchema = z.object({ path: z.string(), filePath: z.string(), patchText: z.string() }).partial().catch({});

export const adapter: Adapter = {
  args: ["acp"],
  probe,
  watch,
  failedPrompt: "kept",
  seesImages,
  setUp,
  withoutProject: async (source) => withoutProject(source, await majorOf(source)),
  instructions: [["AGENTS.md", "CLAUDE.md", "CONTEXT.md"]],
  refusal: new RegExp(`^${UNAPPROVED}`),

  isFromSubagent: (update) => !("toolCallId" in update) && update._meta?.["opencode/child-session"] !== undefined,

  isRunning({ status, name, rawInput }, { env, sessionId }) {
    // A pending call is still being written. Version 2 shows a subagent's own calls and words, and version 1 doesn't.
    if (status !== "in_progress" || name === "subagent") return false;
    return isObject(rawInput) && "subagent_type" in rawInput ? areSubagentsRunning(env, sessionId) : true;
  },

  targetOfCall(call, { env }) {
    if ((call.name ?? call.title) === "websearch") return { kind: "fetch", urls: [] };
    const target = targetOfCall(call);
    if (!("paths" in target)) return target;
    // Version 2 expands `~`, but not in the locations that it reports.
    const { path, filePath, patchText = "" } = inputSchema.parse(call.rawInput);
    const patched = [...patchText.matchAll(/^[^\S\r\n]*\*\*\* [\w ]+:(.*)/gm)].map(([, name]) => name?.trim());
    const named = [path, filePath, ...patched].flatMap((name) => (name ? expandHome(name, env) : []));
    return { ...target, paths: [...target.paths, ...named] };
  },

  tokens(usage, { usedTools }) {
    // It reports only its last request, which is the whole turn only if no tool was called.
    if (usedTools) return null;
    return {
      input_tokens: usage.inputTokens + usage.cachedReadTokens + usage.cachedWriteTokens,
      cached_input_tokens: usage.cachedReadTokens,
      output_tokens: usage.outputTokens + usage.thoughtTokens,
    };
  },
};
