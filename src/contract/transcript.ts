import { z } from "zod/v3";
import { lazyObject, timeSchema, VERSION } from "./envelope.js";
import { usageSchema } from "./usage.js";

export const transcriptMessageSchema = lazyObject(() => ({
  role: z.enum(["user", "assistant", "tool"]),
  at: timeSchema.nullable(),
  text: z.string().describe("For the tool role: the tool's output, clipped."),
  tool_calls: z.array(z.object({ id: z.string(), name: z.string(), input: z.unknown() })),
  tool_call_id: z.string().nullable().describe("For the tool role: the call that this answers."),
  usage: usageSchema.nullable().describe("The tokens of the model request that wrote this message."),
}));
export type TranscriptMessage = z.infer<typeof transcriptMessageSchema>;

export function transcriptMessage(
  role: TranscriptMessage["role"],
  more: Partial<TranscriptMessage>,
): TranscriptMessage {
  return { role, at: null, text: "", tool_calls: [], tool_call_id: null, usage: null, ...more };
}

/** What `agent logs --follow` prints for each message. */
export const transcriptLineSchema = lazyObject(() => ({
  v: z.literal(VERSION),
  kind: z.literal("transcript_message"),
  message: transcriptMessageSchema,
}));
export type TranscriptLine = z.infer<typeof transcriptLineSchema>;
