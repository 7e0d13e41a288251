import { z } from "zod/v3";
import { agentMessageSchema, rateLimitsSchema, turnErrorSchema } from "./notifications.js";

// The records of a rollout that say how a turn goes. They are the app server's notifications, in snake case.

const camelCased = <Schema extends z.ZodTypeAny>(schema: Schema): z.ZodEffects<Schema, z.output<Schema>, unknown> =>
  z.preprocess(toCamelCase, schema);

const itemSchema = z.discriminatedUnion("type", [
  z.object({ type: z.literal("UserMessage") }),
  agentMessageSchema
    .omit({ text: true })
    .extend({ type: z.literal("AgentMessage"), content: z.array(z.object({ text: z.string() })) }),
  z.object({ type: z.literal("SubAgentActivity"), kind: z.string(), agent_thread_id: z.string() }),
  z.object({ type: z.literal("CommandExecution"), id: z.string(), status: z.string() }),
  z.object({
    type: z.literal("McpToolCall"),
    id: z.string(),
    status: z.string(),
    server: z.string(),
    tool: z.string(),
    arguments: z.unknown(),
    error: z.object({ message: z.string() }).nullish(),
  }),
  z.object({
    type: z.literal("FileChange"),
    id: z.string(),
    status: z.string(),
    changes: z.record(z.object({ move_path: z.string().nullish() })),
  }),
]);
export type TurnItem = z.infer<typeof itemSchema>;

/** To skip a turn's end for the shape of its error would be to wait for ever. */
const UNREADABLE = { message: "it gave an error that orcr can't read" };

const turn = { turn_id: z.string() };
const recordSchema = z.discriminatedUnion("type", [
  z.object({ type: z.literal("task_started"), ...turn, root_turn_id: z.string().nullish() }),
  z.object({
    type: z.literal("task_complete"),
    ...turn,
    error: camelCased(turnErrorSchema.nullish().catch(UNREADABLE)),
  }),
  z.object({ type: z.literal("turn_aborted"), ...turn, reason: z.string().catch("unknown") }),
  z.object({ type: z.literal("item_completed"), ...turn, item: itemSchema }),
  // Mail from another thread. In a turn that a prompt began, Codex adds it only after the model's first reply.
  z.object({ type: z.literal("agent_message"), author: z.string() }),
  z.object({ type: z.literal("token_count"), rate_limits: camelCased(rateLimitsSchema) }),
  z.object({
    type: z.literal("token_usage_record"),
    usage: z.object({ input_tokens: z.number(), cached_input_tokens: z.number(), output_tokens: z.number() }),
    thread_token_usage: z.object({ input_tokens: z.number() }),
  }),
]);
export type TurnRecord = z.infer<typeof recordSchema>;

const lineSchema = z.object({ type: z.string(), payload: z.object({}).passthrough() });

export function readTurnRecord(record: unknown): TurnRecord | null {
  const line = lineSchema.safeParse(record).data;
  return (line && recordSchema.safeParse({ type: line.type, ...line.payload }).data) ?? null;
}

/** Respells keys, and the name of an error. Other text stays as it is. */
function toCamelCase(value: unknown): unknown {
  if (typeof value !== "object" || value === null) return value;
  const camel = (name: string): string => name.replace(/_([a-z])/g, (_, letter: string) => letter.toUpperCase());
  const respelled = Object.entries(value).map(([key, inner]) => {
    const isName = key === "codex_error_info" && typeof inner === "string";
    return [camel(key), isName ? camel(inner) : toCamelCase(inner)];
  });
  return Object.fromEntries(respelled);
}
