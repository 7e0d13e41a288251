import { RequestError } from "@agentclientprotocol/sdk/unstable";
import { z } from "zod/v3";
import type { Permissions } from "../../contract/vocabulary.js";
import type { Adapter } from "../acp/adapter.js";
import { describeError } from "../acp/endings.js";
import { copySession } from "./session-copy.js";

const mcpMetaSchema = z.object({ "gemini-cli": z.object({ mcp: z.object({ server_name: z.string() }) }) });
const usageSchema = z.object({
  inputTokens: z.number(),
  outputTokens: z.number(),
  cachedReadTokens: z.number().default(0),
  thoughtTokens: z.number().default(0),
});

export const adapter: Adapter = {
  args: ["--acp"],
  checksLogin: true,
  copySession,

  launch: ({ permissions }) => ({ args: [`--approval-mode=${modeOf(permissions)}`], env: {} }),

  // It tells whether it trusts the folder only by refusing a mode that approves edits.
  async whyNoMcp(setMode, permissions) {
    try {
      await setMode("autoEdit");
    } catch (thrown) {
      if (!(thrown instanceof RequestError && describeError(thrown).includes("untrusted folder"))) return null;
      return {
        message: "gemini loads no MCP server in a folder that it doesn't trust.",
        hint: "Run `gemini` there once and trust the folder, or export GEMINI_CLI_TRUST_WORKSPACE=true.",
      };
    }
    await setMode(modeOf(permissions));
    return null;
  },

  mcpServerOf: (call) => mcpMetaSchema.safeParse(call._meta).data?.["gemini-cli"].mcp.server_name ?? null,

  noticeIn(update) {
    if (update.sessionUpdate !== "agent_thought_chunk" && update.sessionUpdate !== "agent_message_chunk") return null;
    if (update.content.type !== "text") return null;
    const message = update.content.text;
    if (update.sessionUpdate === "agent_message_chunk") {
      return /^\[MODE_UPDATE\] \w+$/.test(message) ? { message } : null;
    }
    if (update._meta?.retry === true) return { message, restart: true };
    const [, cause, seconds] = /^\[Retry \d+\/\d+\] (.*)\. Retrying in (\d+)s/s.exec(message) ?? [];
    if (cause === undefined) return null;
    return { message, limitWaitMs: /quota|\b429\b/i.test(cause) ? Number(seconds) * 1000 : 0 };
  },

  cleanReplay: (text) =>
    text.replace(/^<session_context>.*<\/session_context>|(\[Function (Call|Response): [^\]]+\])+$/gs, ""),

  tokens(reported) {
    const usage = usageSchema.safeParse(reported).data;
    if (!usage) return null;
    return {
      input_tokens: usage.inputTokens,
      cached_input_tokens: usage.cachedReadTokens,
      output_tokens: usage.outputTokens + usage.thoughtTokens,
    };
  },
};

/** In the default mode it asks before every change, whatever mode its settings prefer. */
function modeOf(permissions: Permissions): string {
  return permissions === "bypass" ? "yolo" : "default";
}
