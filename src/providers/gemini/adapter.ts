import { z } from "zod/v3";
import type { Adapter } from "../acp/adapter.js";
import { setUp } from "./launch.js";
import { maskVariables } from "./project.js";
import { copySession } from "./session-copy.js";
import { watch } from "./watcher.js";

const mcpMetaSchema = z.object({ "gemini-cli": z.object({ mcp: z.object({ server_name: z.string() }) }) });

export const adapter: Adapter = {
  args: ["--acp"],
  watch,
  failedPrompt: "dropped",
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

  cleanReplay: (text) =>
    text.replace(
      /^<session_context>.*<\/session_context>|(\[(Function (Call|Response): [^\]]+|Image: \S+, [\d.]+ KB)\])+$/gs,
      "",
    ),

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
