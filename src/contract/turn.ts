import { z } from "zod/v3";
import { agentSchema } from "./agent.js";
import { changesSchema } from "./changes.js";
import { errorCodeSchema, failureSchema, lazyObject, type ResultKind, timeSchema } from "./envelope.js";
import { blockedSchema, toolUseSchema } from "./session.js";
import { usageSchema } from "./usage.js";
import { TURN_STATUSES } from "./vocabulary.js";

export const deliverySchema = z.lazy(() => z.enum(["not_sent", "unknown", "confirmed"]));

export const processSchema = lazyObject(() => ({ pid: z.number().int(), command: z.string() }));
export type StoppedProcess = z.infer<typeof processSchema>;

export const fallbackSchema = lazyObject(() => ({
  provider: z.string(),
  agent_id: z.string().uuid().describe("An ended agent that keeps the session, for agent inspect, logs and fork."),
  code: errorCodeSchema.describe("The error that it gave up with."),
}));

export const turnSchema = lazyObject(() => ({
  agent: agentSchema,
  turn_number: z.number().int(),
  status: z.enum(TURN_STATUSES),
  text: z
    .string()
    .nullable()
    .describe("The final answer, whole. While background commands are awaited, the one so far."),
  output: z.unknown().describe("With --schema: the parsed and validated answer. Otherwise null."),
  blocked: blockedSchema.nullable(),
  error: failureSchema.nullable(),
  changes: changesSchema.nullable().describe("What it did to the files in its cwd. Null while that is not known."),
  files_changed: z
    .array(z.string())
    .describe("The paths in changes, and what the provider's edit tools changed where those don't tell."),
  denied: z.array(toolUseSchema),
  stopped_processes: z
    .array(processSchema)
    .nullable()
    .describe("What the agent had left running, and orcr ended with the turn. Null while that is not known."),
  model: z.string().nullable().describe("The model that answered, on the provider's word. It may have fallen back."),
  delivery: deliverySchema.describe("Did the provider take the prompt?"),
  native_status: z.enum(["completed", "failed", "interrupted", "unknown"]).describe("What the provider said."),
  semantic_outcome: z.enum(["unknown", "validated", "rejected"]).describe("What the caller's checks said."),
  continuity: z.enum(["new", "verified", "forked"]).nullable().describe("Null until the session is verified."),
  origin: z.enum(["caller", "mail", "person"]),
  replayed: z.boolean().describe("Whether --key found this turn, so that nothing new was started."),
  retries: z.number().int().describe("How often a missed check was sent back."),
  limit_waits: z.number().int().describe("How often it waited for a usage limit to lift."),
  transient_retries: z.number().int().describe("How often it went on after a transient failure."),
  fallbacks: z.array(fallbackSchema).describe("The providers that gave it up under --fallback, in order."),
  usage: usageSchema,
  timing: z.object({
    queued_ms: z.number().int().nullable().describe("From the request to getting a slot."),
    startup_ms: z.number().int().nullable().describe("From then to the provider taking the prompt."),
    wall_ms: z.number().int().nullable().describe("From getting a slot to settling or blocking."),
  }),
  created_at: timeSchema,
  ended_at: timeSchema.nullable(),
}));
export type Turn = z.infer<typeof turnSchema>;

export const turnResult: ResultKind<Turn> = { kind: "turn", schema: turnSchema };
