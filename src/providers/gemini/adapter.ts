import { z } from "zod/v3";
import type { Adapter } from "../acp/adapter.js";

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

  // In the default mode it asks before every change, whatever mode its settings prefer.
  launch: ({ permissions }) => ({
    args: [`--approval-mode=${permissions === "bypass" ? "yolo" : "default"}`],
    env: {},
  }),

  mcpServerOf: (call) => mcpMetaSchema.safeParse(call._meta).data?.["gemini-cli"].mcp.server_name ?? null,

  noticeIn(update) {
    if (update.sessionUpdate !== "agent_thought_chunk" && update.sessionUpdate !== "agent_message_chunk") return null;
    if (update.content.type !== "text") return null;
    const message = update.content.text;
    if (update.sessionUpdate === "agent_message_chunk") {
      return /^\[MODE_UPDATE\] \w+$/.test(message) ? { message, restart: false } : null;
    }
    const restart = update._meta?.retry === true;
    return restart || /^\[Retry \d+\/\d+\]/.test(message) ? { message, restart } : null;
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
