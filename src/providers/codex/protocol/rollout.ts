import { z } from "zod/v3";
import { parseJson } from "../../../os/json.js";

/** One record of a rollout, the file in which Codex keeps a thread, reduced to what orcr reads. */
export type RolloutEntry = { at: string } & (
  | { type: "user" | "assistant"; text: string }
  | { type: "call"; id: string; name: string; input: unknown }
  | { type: "output"; id: string; text: string }
  | { type: "usage"; tokens: z.infer<typeof tokensSchema> }
  | { type: "turn_end" }
);

const tokensSchema = z.object({ input_tokens: z.number(), cached_input_tokens: z.number(), output_tokens: z.number() });
const partsSchema = z.array(z.object({ text: z.string().optional() }));
const call = { call_id: z.string(), name: z.string(), namespace: z.string().nullish() };

const payloadSchema = z.discriminatedUnion("type", [
  z.object({
    type: z.literal("message"),
    role: z.enum(["user", "assistant"]),
    content: partsSchema,
    internal_chat_message_metadata_passthrough: z
      .object({ content_item_kinds: z.array(z.string()).nullish() })
      .nullish(),
  }),
  z.object({ type: z.literal("function_call"), ...call, arguments: z.string() }),
  z.object({ type: z.literal("custom_tool_call"), ...call, input: z.string() }),
  z.object({
    type: z.enum(["function_call_output", "custom_tool_call_output"]),
    call_id: z.string(),
    output: z.union([z.string(), partsSchema]),
  }),
  z.object({ type: z.literal("token_usage_record"), usage: tokensSchema }),
  z.object({ type: z.enum(["task_complete", "turn_aborted"]) }),
]);
const lineSchema = z.object({
  timestamp: z.string().datetime(),
  type: z.string(),
  payload: z.object({}).passthrough(),
});

export function readRolloutEntry(record: unknown): RolloutEntry | null {
  const line = lineSchema.safeParse(record).data;
  const payload = line && payloadSchema.safeParse({ type: line.type, ...line.payload }).data;
  if (!line || !payload) return null;
  const at = line.timestamp;
  switch (payload.type) {
    case "message": {
      // Codex adds context of its own in the user's role, and marks each part with where it came from.
      const kinds = payload.internal_chat_message_metadata_passthrough?.content_item_kinds ?? ["unknown"];
      const typed = kinds.some((kind) => kind === "unknown" || kind.startsWith("user."));
      return payload.role === "assistant" || typed ? { at, type: payload.role, text: textOf(payload.content) } : null;
    }
    case "function_call":
    case "custom_tool_call": {
      const name = payload.namespace?.startsWith("mcp__") ? `${payload.namespace}__${payload.name}` : payload.name;
      const input = "input" in payload ? payload.input : (parseJson(payload.arguments) ?? payload.arguments);
      return { at, type: "call", id: payload.call_id, name, input };
    }
    case "function_call_output":
    case "custom_tool_call_output":
      return { at, type: "output", id: payload.call_id, text: textOf(payload.output) };
    case "token_usage_record":
      return { at, type: "usage", tokens: payload.usage };
    default:
      return { at, type: "turn_end" };
  }
}

function textOf(content: string | z.infer<typeof partsSchema>): string {
  return typeof content === "string" ? content : content.map((part) => part.text ?? "").join("");
}
