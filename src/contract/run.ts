import { z } from "zod/v3";
import { failureSchema, lazyObject, resultKind, timeSchema, VERSION } from "./envelope.js";
import { usageSchema } from "./usage.js";
import { TURN_STATUSES } from "./vocabulary.js";
import { workProgressSchema } from "./work.js";

export const RUN_STATUSES = [
  "queued",
  "running",
  "paused",
  "completed",
  "failed",
  "timed_out",
  "lost",
  "stopped",
] as const;
export type RunStatus = (typeof RUN_STATUSES)[number];

export const runLimitsSchema = lazyObject(() => ({
  timeout_ms: z.number().int().nullable(),
  max_agents: z.number().int().nullable(),
  max_budget_usd: z.number().nullable(),
}));
export type RunLimits = z.infer<typeof runLimitsSchema>;

export const runSchema = lazyObject(() => ({
  id: z.string().uuid(),
  path: z.string(),
  ref: z.string().describe("Means this run from any scope."),
  name: z.string().describe("Its workflow's or its loop's."),
  loop: z.string().nullable(),
  status: z.enum(RUN_STATUSES),
  exit_code: z.number().int().nullable().describe("The command's, if it exited by itself."),
  error: failureSchema.nullable(),
  command: z.array(z.string()),
  cwd: z.string(),
  parent_id: z.string().nullable(),
  parent_path: z.string().nullable(),
  log: z.string().describe("The file that has the command's output."),
  limits: runLimitsSchema,
  executions: z.number().int().describe("How often the command was started."),
  step_count: z.number().int(),
  steps_completed: z.number().int(),
  checklist: workProgressSchema.describe("The items of `work add` in its scope."),
  unread_messages: z.number().int().describe("In its mailbox."),
  agent_count: z.number().int().describe("With their descendants, ended or not."),
  usage: usageSchema.describe("Of all those agents, over all executions."),
  due_at: timeSchema.nullable().describe("The time on its loop's schedule that started it."),
  created_at: timeSchema,
  started_at: timeSchema.nullable().describe("Of the newest execution."),
  stopped_at: timeSchema.nullable(),
}));
export type Run = z.infer<typeof runSchema>;

const stepSchema = lazyObject(() => ({
  number: z.number().int(),
  kind: z.enum(["turn", "message", "answer", "agent", "run"]),
  key: z.string().nullable().describe("Its --key, if it was given one."),
  status: z.enum([...TURN_STATUSES, "paused", "stopped"]).describe("Its turn's, or its run's."),
  reached: z.boolean().describe("Whether the newest execution has come to it."),
  id: z.string().nullable().describe("Its agent's, or its run's. Null for mail to the root caller."),
  path: z.string(),
  turn_number: z.number().int().nullable(),
  task: z.string().nullable().describe("The start of its prompt."),
  error: failureSchema.nullable(),
}));
export type Step = z.infer<typeof stepSchema>;

export const runResult = resultKind("run", () => ({
  run: runSchema,
  steps: z.array(stepSchema),
  stdout: z.string().nullable().describe("What the command printed, once it has stopped. Null if over 1 MB."),
  replayed: z.boolean().describe("Whether --key found the run, so that nothing was started."),
}));
export type RunReport = z.infer<typeof runResult.schema>;

export const runsResult = resultKind("runs", () => ({ runs: z.array(runSchema) }));

export const logResult = resultKind("log", () => ({
  runs: z.array(runSchema).describe("Those that the text is from, oldest first."),
  text: z.string(),
  truncated: z.boolean().describe("Whether there is more before it."),
}));
export type Log = z.infer<typeof logResult.schema>;

/** What `workflow logs --follow` and `loop logs --follow` print for each line. */
export const logLineSchema = lazyObject(() => ({
  v: z.literal(VERSION),
  kind: z.literal("log_line"),
  path: z.string(),
  text: z.string(),
}));
export type LogLine = z.infer<typeof logLineSchema>;
