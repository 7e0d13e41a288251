import { z } from "zod/v3";
import type { Adapter, OutcomeWatcher } from "../acp/adapter.js";
import { setUp } from "./launch.js";
import { maskVariables } from "./project.js";
import { copySession } from "./session-copy.js";

const mcpMetaSchema = z.object({ "gemini-cli": z.object({ mcp: z.object({ server_name: z.string() }) }) });

export const adapter: Adapter = {
  args: ["--acp"],
  watchOutcome,
  checksLogin: true,
  copySession,
  majors: [0],
  setUp,
  instructions: [["GEMINI.md"]],
  // It would read the end of pa$word as a variable.
  escapeSetting: (value) => value.replaceAll("$", "\\$"),
  refusal: /^(Error: )?(Path not in workspace|Tool execution for ".*" denied by policy)/,

  withoutProject: async (source) => ({
    ...source,
    env: { ...maskVariables(source).env, ...source.env, GEMINI_CLI_TRUST_WORKSPACE: "false" },
  }),

  // Gemini reports no inputs of a call, so the target is read from its title.
  targetOfCall({ kind, title, _meta }, { cwd, bounds }) {
    const server = mcpMetaSchema.safeParse(_meta).data?.["gemini-cli"].mcp.server_name;
    if (server) return { kind: "mcp", server };
    if (kind === "fetch") return { kind, urls: urlsIn(title ?? "") };
    if (kind !== "search") return undefined;
    // A search of files can cover any of the folders that it was given, and no other.
    const isWeb = title?.startsWith("Searching the web for:");
    return isWeb ? { kind: "fetch", urls: [] } : { kind, paths: [cwd, ...(bounds?.writable ?? [])] };
  },

  noticeIn(update) {
    if (update.sessionUpdate !== "agent_thought_chunk" && update.sessionUpdate !== "agent_message_chunk") return null;
    if (update.content.type !== "text") return null;
    const message = update.content.text;
    if (update.sessionUpdate === "agent_message_chunk") {
      return /^\[MODE_UPDATE\] \w+$/.test(message) ? { message } : null;
    }
    if (update._meta?.retry === true) return { message, restart: true };
    const [, cause, seconds] = RETRY.exec(message) ?? [];
    if (cause === undefined) return null;
    return { message, limitWaitMs: /quota|\b429\b/i.test(cause) ? Number(seconds) * 1000 : 0 };
  },

  cleanReplay: (text) =>
    text.replace(/^<session_context>.*<\/session_context>|(\[Function (Call|Response): [^\]]+\])+$/gs, ""),

  tokens: (usage) => ({
    input_tokens: usage.inputTokens,
    cached_input_tokens: usage.cachedReadTokens,
    output_tokens: usage.outputTokens + usage.thoughtTokens,
  }),
};

/** None if the title was cut short, since there may be more. */
function urlsIn(title: string): string[] {
  const [, url, prompt] = /^Fetching content from: (.*)$|^Processing URLs [^"]*"(.*)(?<!\.\.\.)"$/s.exec(title) ?? [];
  return url ? [url] : (prompt?.split(/\s+/).filter((word) => word.includes("://")) ?? []);
}

const RETRY = /^\[Retry \d+\/\d+\] (.*)\. Retrying in (\d+)s/s;

const metaSchema = z.object({ quota: z.object({ model_usage: z.array(z.object({ model: z.string() })) }) });

/**
 * Gemini says `end_turn` also when it has run out of retries for a faulty reply, and when a hook has stopped it. A
 * finished reply ends with a `usage_update`, so a last reply without one shows that the turn was cut short.
 */
export function watchOutcome(): OutcomeWatcher {
  let isMetered = false;
  let isFinished = true;
  /** Why it retried, until the model says or does something. */
  let fault: string | undefined;
  return {
    onUpdate(update) {
      if (update.sessionUpdate === "usage_update") isMetered = isFinished = true;
      else if (update.sessionUpdate === "agent_thought_chunk" && update.content.type === "text") {
        // A faulty reply has an upper-case code. Other causes are API errors, which fail the prompt if they last.
        fault = /^[A-Z_]+$/.exec(RETRY.exec(update.content.text)?.[1] ?? "")?.[0] ?? fault;
      } else if (["agent_message_chunk", "tool_call", "tool_call_update"].includes(update.sessionUpdate)) {
        isFinished = false;
        fault = undefined;
      }
    },
    corrections: ({ meta, model }) => ({
      stopReason: fault ?? (isMetered && !isFinished ? "unfinished" : undefined),
      model: metaSchema.safeParse(meta).data?.quota.model_usage.at(-1)?.model ?? model,
    }),
  };
}
