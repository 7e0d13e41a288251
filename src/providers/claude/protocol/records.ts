import { z } from "zod/v3";
import { epochSeconds, tokenCount } from "../../shared/figures.js";
import { contentSchema, replySchema, type Task, tokensSchema } from "./content.js";
import { rateLimitSchema } from "./quota.js";

// What orcr reads of Claude's stream-json output.

const system = <Subtype extends string, Shape extends z.ZodRawShape>(
  subtype: Subtype,
  shape: Shape,
): z.ZodObject<{ type: z.ZodLiteral<"system">; subtype: z.ZodLiteral<Subtype> } & Shape> =>
  z.object({ type: z.literal("system"), subtype: z.literal(subtype), ...shape });

const taskSchema = z.object({
  task_id: z.string(),
  task_type: z.string(),
  description: z.string().default(""),
  ambient: z.boolean().optional(),
});
const openTasks = (tasks: z.infer<typeof taskSchema>[]): Task[] =>
  tasks.flatMap((task) => (task.ambient ? [] : { id: task.task_id, kind: task.task_type, label: task.description }));
const fallback = { original_model: z.string(), fallback_model: z.string() };

const systemSchema = z.discriminatedUnion("subtype", [
  system("init", { session_id: z.string(), model: z.string(), capabilities: z.array(z.string()).default([]) }),
  system("session_state_changed", { state: z.string() }),
  system("background_tasks_changed", { tasks: z.array(taskSchema).transform(openTasks) }),
  system("task_started", { task_id: z.string(), tool_use_id: z.string() }),
  system("task_progress", {}),
  system("compact_boundary", {}),
  system("api_retry", {
    attempt: z.number(),
    retry_delay_ms: z.number().min(0).max(1e12),
    error: z.string(),
    error_status: z.number().nullish(),
    usage_limit: z.object({ resets_at: epochSeconds }).optional(),
  }),
  system("model_fallback", fallback),
  system("model_refusal_fallback", fallback),
  system("permission_denied", { tool_use_id: z.string() }),
]);

const modelUsageSchema = z.object({
  inputTokens: tokenCount,
  cacheCreationInputTokens: tokenCount,
  cacheReadInputTokens: tokenCount,
  outputTokens: tokenCount,
  costUSD: z.number().min(0).safe(),
  /** `unknown` if Claude doesn't know the model, and has charged it at another's price. */
  costBasis: z.string().optional(),
});

const streamEventSchema = z.discriminatedUnion("type", [
  z.object({
    type: z.literal("message_start"),
    message: z.object({ id: z.string(), model: z.string(), usage: tokensSchema }),
  }),
  z.object({ type: z.literal("content_block_start"), content_block: z.object({ type: z.string() }) }),
  z.object({
    type: z.literal("content_block_delta"),
    delta: z.object({ partial_json: z.string().default(""), text: z.string().optional() }),
  }),
  z.object({ type: z.literal("content_block_stop") }),
  z.object({
    type: z.literal("message_delta"),
    delta: z.object({ stop_reason: z.string().nullish() }),
    usage: tokensSchema,
  }),
]);

const recordSchema = z.discriminatedUnion("type", [
  z.object({
    type: z.literal("assistant"),
    message: replySchema,
    parent_tool_use_id: z.string().nullish(),
    error: z.string().optional(),
    api_error: z.string().optional().catch(undefined),
  }),
  z.object({
    type: z.literal("user"),
    message: z.object({ content: contentSchema }),
    parent_tool_use_id: z.string().nullish(),
    isSynthetic: z.boolean().optional(),
  }),
  z.object({ type: z.literal("stream_event"), event: streamEventSchema, parent_tool_use_id: z.string().nullish() }),
  z.object({ type: z.literal("command_lifecycle"), command_uuid: z.string(), state: z.string() }),
  z.object({
    type: z.literal("rate_limit_event"),
    rate_limit_info: rateLimitSchema,
  }),
  z.object({
    type: z.literal("result"),
    subtype: z.string(),
    is_error: z.boolean(),
    result: z.string().optional(),
    errors: z.array(z.string()).default([]),
    structured_output: z.unknown(),
    terminal_reason: z.string().nullish(),
    stop_reason: z.string().nullish(),
    origin: z.object({ kind: z.string() }).nullish(),
    api_error_status: z.number().nullish(),
    permission_denials: z.array(z.object({ tool_use_id: z.string() })).default([]),
    model_usage_since_last_result: z.record(modelUsageSchema).optional().catch(undefined),
  }),
  z.object({
    type: z.literal("control_request"),
    request_id: z.string(),
    request: z.object({ subtype: z.string() }).passthrough(),
  }),
  z.object({ type: z.literal("control_cancel_request"), request_id: z.string() }),
  z.object({
    type: z.literal("control_response"),
    response: z.object({ request_id: z.string(), response: z.unknown(), error: z.string().optional() }),
  }),
]);

export type SystemRecord = z.infer<typeof systemSchema>;
export type ClaudeRecord = z.infer<typeof recordSchema> | SystemRecord;
export type RecordOf<Type extends ClaudeRecord["type"]> = Extract<ClaudeRecord, { type: Type }>;

/** Gives undefined for the many kinds that orcr has no use for. */
export function readRecord(line: unknown): ClaudeRecord | undefined {
  return recordSchema.safeParse(line).data ?? systemSchema.safeParse(line).data;
}
