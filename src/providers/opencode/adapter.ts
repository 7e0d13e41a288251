import { z } from "zod/v3";
import { expandHome } from "../../os/environment.js";
import { isObject } from "../../os/json.js";
import { reachOf } from "../acp/access.js";
import type { Adapter } from "../acp/adapter.js";
import { areSubagentsAtWork } from "./database.js";
import { majorOf, setUp } from "./launch.js";
import { audit } from "./outcome.js";
import { withoutProject } from "./project.js";
import { UNAPPROVED } from "./shell.js";

const inputSchema = z.object({ path: z.string(), filePath: z.string(), patchText: z.string() }).partial().catch({});
const usageSchema = z.object({
  inputTokens: z.number(),
  outputTokens: z.number(),
  cachedReadTokens: z.number().default(0),
  cachedWriteTokens: z.number().default(0),
  thoughtTokens: z.number().default(0),
});
const retrySchema = z.object({
  nextRetryAt: z.coerce.date(),
  error: z.object({ message: z.string(), status: z.number().optional() }),
});

export const adapter: Adapter = {
  args: ["acp"],
  probeArgs: { version: ["--version"], models: ["models"] },
  audit,
  setUp,
  withoutProject: async (source) => withoutProject(source, await majorOf(source)),
  instructions: [["AGENTS.md", "CLAUDE.md", "CONTEXT.md"]],
  refusal: new RegExp(`^${UNAPPROVED}`),

  isSubagents: (update) => !("toolCallId" in update) && update._meta?.["opencode/child-session"] !== undefined,

  isAtWork({ status, name, rawInput }, { env, sessionId }) {
    // A pending call is still being written. Version 2 shows a subagent's own calls and words, and version 1 doesn't.
    if (status !== "in_progress" || name === "subagent") return false;
    return isObject(rawInput) && "subagent_type" in rawInput ? areSubagentsAtWork(env, sessionId) : true;
  },

  // Only version 2 announces its retries.
  noticeIn({ _meta }) {
    const retry = _meta && retrySchema.safeParse(_meta["opencode/retry"]).data;
    if (!retry) return null;
    const { message, status } = retry.error;
    return { message, limitWaitMs: status === 429 ? retry.nextRetryAt.getTime() - Date.now() : 0 };
  },

  reachOf(call, { env }) {
    if ((call.name ?? call.title) === "websearch") return { kind: "fetch", urls: [] };
    const reach = reachOf(call);
    if (!("paths" in reach)) return reach;
    // Version 2 expands `~`, but not in the locations that it reports.
    const { path, filePath, patchText = "" } = inputSchema.parse(call.rawInput);
    const patched = [...patchText.matchAll(/^\s*\*\*\* [\w ]+:(.*)/gm)].map(([, name]) => name?.trim());
    const named = [path, filePath, ...patched].flatMap((name) => (name ? expandHome(name, env) : []));
    return { ...reach, paths: [...reach.paths, ...named] };
  },

  tokens(reported, { usedTools }) {
    const usage = usageSchema.safeParse(reported).data;
    if (!usage || usedTools) return null;
    return {
      input_tokens: usage.inputTokens + usage.cachedReadTokens + usage.cachedWriteTokens,
      cached_input_tokens: usage.cachedReadTokens,
      output_tokens: usage.outputTokens + usage.thoughtTokens,
    };
  },
};
