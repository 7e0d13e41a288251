import { z } from "zod/v3";
import { errorCodeSchema, failureSchema, lazyObject, timeSchema, VERSION } from "./envelope.js";
import { blockedSchema, toolUseSchema } from "./session.js";
import { deliverySchema, fallbackSchema, processSchema } from "./turn.js";
import { usageSchema } from "./usage.js";
import { AGENT_STATUSES, EXIT_REASONS, HOOKS, PERMISSIONS, TURN_STATUSES } from "./vocabulary.js";

/** Each type of event, and its `data`. */
export const eventDataSchema = lazyObject(() => ({
  status: z.object({ status: z.enum(AGENT_STATUSES), exit_reason: z.enum(EXIT_REASONS).nullable() }),
  turn: z.object({ origin: z.string(), task: z.string() }).describe("A turn was requested."),
  session: z.object({ session_id: z.string(), model: z.string().nullable() }),
  delivery: z.object({ delivery: deliverySchema }),
  message: z.object({ text: z.string() }),
  tool_call: z.object({ id: z.string(), name: z.string(), input: z.unknown() }),
  tool_result: z.object({ id: z.string(), is_error: z.boolean(), output: z.string() }),
  denied: toolUseSchema,
  usage: usageSchema.describe("The turn's running totals."),
  notice: z.object({ message: z.string() }).describe("Something that the turn may recover from."),
  blocked: blockedSchema,
  answer: z.object({ from: z.string() }),
  mail: z
    .object({ id: z.number().int(), from: z.string(), state: z.string() })
    .describe("A message to this agent is pending, sent, confirmed, read, unknown or dropped."),
  mode: z.object({ permissions: z.enum(PERMISSIONS) }),
  retry: z.object({ reason: z.string() }),
  deferred: z.object({ until: timeSchema }).describe("The turn waits for a usage limit to lift."),
  transient_retry: z
    .object({ number: z.number().int(), code: errorCodeSchema, message: z.string(), until: timeSchema })
    .describe("The turn has met a transient failure, and goes on at that time."),
  fallback: fallbackSchema.schema
    .extend({ message: z.string(), to: z.string() })
    .describe("A provider has given the turn up, and another takes over."),
  stopped: z.object({ processes: z.array(processSchema) }).describe("orcr ended what the agent had left running."),
  restored: z
    .object({ turns: z.array(z.number().int()), undone: z.boolean() })
    .describe("The changes of these turns were taken back, or put back."),
  landed: z.object({ into: z.string(), commit: z.string() }),
  hook_failed: z.object({
    hook: z.enum(HOOKS),
    message: z.string(),
    exit_code: z.number().int().nullable(),
    stderr: z.string().describe("The end of it."),
  }),
  outcome: z.object({ status: z.enum(TURN_STATUSES), error: failureSchema.nullable() }),
}));
type EventData = z.infer<typeof eventDataSchema>;
type EventType = keyof EventData;

const eventHeadSchema = lazyObject(() => ({
  v: z.literal(VERSION),
  kind: z.literal("event"),
  cursor: z.number().int().describe("Counts across the store."),
  seq: z.number().int().describe("Counts within the agent, from 1, with no gaps."),
  agent_id: z.string().uuid().describe("For the failure of a run_ended hook, the run's id."),
  path: z.string(),
  turn_number: z.number().int().nullable(),
  at: timeSchema,
}));

export type EventBody = { [Type in EventType]: { type: Type; data: EventData[Type] } }[EventType];
export type AgentEvent = z.infer<typeof eventHeadSchema> & EventBody;

export const eventSchema = z.lazy(() => {
  const bodies = Object.entries(eventDataSchema.schema.shape).map(([type, data]) =>
    z.object({ type: z.literal(type), data }).passthrough(),
  );
  const head = eventHeadSchema.schema.extend({ type: z.string(), data: z.record(z.unknown()) });
  return head.and(z.union(bodies as unknown as [z.ZodTypeAny, z.ZodTypeAny]));
}) as z.ZodType<AgentEvent>;

export const handleSchema = lazyObject(() => ({
  v: z.literal(VERSION),
  kind: z.literal("handle"),
  id: z.string().uuid(),
  path: z.string(),
  provider: z.string(),
}));
export type Handle = z.infer<typeof handleSchema>;

const writerSchema = lazyObject(() => ({
  agent_id: z.string().uuid(),
  path: z.string(),
  turn_number: z.number().int(),
}));

export const deltaSchema = lazyObject(() => ({
  v: z.literal(VERSION),
  kind: z.literal("delta"),
  ...writerSchema.schema.shape,
  text: z.string().describe("The next piece of a message. A message event or a delta_cut line follows its last piece."),
}));
export type DeltaLine = z.infer<typeof deltaSchema>;

export const deltaCutSchema = lazyObject(() => ({
  v: z.literal(VERSION),
  kind: z.literal("delta_cut").describe("The agent's latest deltas make no whole message. Its next delta begins anew."),
  ...writerSchema.schema.shape,
}));
export type DeltaCutLine = z.infer<typeof deltaCutSchema>;
