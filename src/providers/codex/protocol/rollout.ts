import { join, resolve } from "node:path";
import { z } from "zod/v3";
import { userHome } from "../../../os/environment.js";
import { namesIn } from "../../../os/files.js";
import { isDeeperThan, isObject, parseJson } from "../../../os/json/json.js";
import { Tail } from "../../../os/streams/tail.js";
import { tokenCount } from "../../shared/figures.js";
import type { Installation } from "../../shared/provider.js";
import { agentMessageSchema, rateLimitsSchema, turnErrorSchema } from "./notifications.js";

export function codexHome({ env, cwd }: Installation): string {
  return resolve(cwd, env.CODEX_HOME || join(userHome(env), ".codex"));
}

/** A rollout's path is sessions/YEAR/MONTH/DAY/FILE. */
export function sessionsDirOf(rollout: string): string {
  return resolve(rollout, "../../../..");
}

/** The paths of a thread's rollouts, at any depth in the folder. */
export function rolloutsOf(folder: string, threadId: string): string[] {
  const names = namesIn(folder, { recursive: true });
  return names.filter((name) => name.endsWith(`-${threadId}.jsonl`)).map((name) => join(folder, name));
}

/** A thread's rollouts in Codex's home, archived ones too. */
export function allRolloutsOf(home: string, threadId: string): string[] {
  return ["sessions", "archived_sessions"].flatMap((folder) => rolloutsOf(join(home, folder), threadId));
}

const contextSchema = z.object({ type: z.literal("turn_context"), model: z.string() });
const settingsSchema = z.object({
  type: z.literal("thread_settings_applied"),
  thread_settings: z.object({ service_tier: z.string().nullish() }),
});

/** The model of a thread's newest turn, or null if its rollout doesn't say. */
export function modelOfThread(sessionsDir: string, threadId: string): string | null {
  return newestIn(rolloutsOf(sessionsDir, threadId), contextSchema)?.model ?? null;
}

/** Codex records a thread's service tier only when its settings change. */
export function serviceTierIn(rollout: string): string | null {
  return newestIn([rollout], settingsSchema)?.thread_settings.service_tier ?? null;
}

function newestIn<Schema extends typeof contextSchema | typeof settingsSchema>(
  rollouts: string[],
  schema: Schema,
): z.infer<Schema> | null {
  let newest: z.infer<Schema> | null = null;
  for (const line of rollouts.flatMap((path) => [...new Tail(path).lines()])) {
    if (line.includes(`"${schema.shape.type.value}"`))
      newest = schema.safeParse(payloadOf(parseJson(line.toString()))).data ?? newest;
  }
  return newest;
}

/** One record of a rollout, the file in which Codex keeps a thread, reduced to what orcr reads. */
export type RolloutEntry = { at: string } & (
  | { type: "user" | "assistant"; text: string }
  | { type: "call"; id: string; name: string; input: unknown }
  | { type: "output"; id: string; text: string }
  | { type: "usage"; tokens: z.infer<typeof tokensSchema> }
  | { type: "turn_end" }
);

const tokensSchema = z.object({ input_tokens: tokenCount, cached_input_tokens: tokenCount, output_tokens: tokenCount });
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
const timeSchema = z.string().datetime();

export function readRolloutEntry(json: unknown): RolloutEntry | null {
  const line = payloadOf(json);
  const payload = payloadSchema.safeParse(line).data;
  const at = timeSchema.safeParse(line?.at).data;
  if (!payload || !at) return null;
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

// The records of a rollout that say how a turn goes. They are the app server's notifications, in snake case.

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

/** Replaces an error of unknown shape. Skipping the record would lose the turn's end, and orcr would wait for ever. */
const UNREADABLE = { message: "it gave an error that orcr can't read" };

const turn = { turn_id: z.string() };
const recordSchema = z.discriminatedUnion("type", [
  z.object({ type: z.literal("task_started"), ...turn, root_turn_id: z.string().nullish() }),
  z.object({
    type: z.literal("task_complete"),
    ...turn,
    error: z.preprocess(toCamelCase, turnErrorSchema.nullish().catch(UNREADABLE)),
  }),
  z.object({ type: z.literal("turn_aborted"), ...turn, reason: z.string().catch("unknown") }),
  z.object({ type: z.literal("item_completed"), ...turn, item: itemSchema }),
  // A message from another thread. In a turn that a prompt began, Codex adds it only after the model's first reply.
  z.object({ type: z.literal("agent_message"), author: z.string() }),
  z.object({ type: z.literal("token_count"), rate_limits: z.preprocess(toCamelCase, rateLimitsSchema) }),
  z.object({
    type: z.literal("token_usage_record"),
    model: z.string().nullish(),
    usage: tokensSchema.extend({ cache_write_input_tokens: tokenCount.default(0) }),
    thread_token_usage: z.object({ input_tokens: tokenCount }),
  }),
]);
export type TurnRecord = z.infer<typeof recordSchema>;

export function readTurnRecord(line: unknown): TurnRecord | null {
  return recordSchema.safeParse(payloadOf(line)).data ?? null;
}

/** A line's payload, with the line's time, and with the line's type unless it has one of its own. */
function payloadOf(json: unknown): Record<string, unknown> | null {
  return isObject(json) && isObject(json.payload) ? { type: json.type, ...json.payload, at: json.timestamp } : null;
}

/** An error or a rate limit has a few levels. An imported rollout could have enough to overflow the stack. */
const DEEPEST_RECORD = 20;

/** Converts keys, and the name of an error, to camel case. Other text stays as it is. */
function toCamelCase(value: unknown): unknown {
  if (typeof value !== "object" || value === null) return value;
  if (isDeeperThan(DEEPEST_RECORD, value)) return {};
  const camel = (name: string): string => name.replace(/_([a-z])/g, (_, letter: string) => letter.toUpperCase());
  const respelled = Object.entries(value).map(([key, inner]) => {
    const isName = key === "codex_error_info" && typeof inner === "string";
    return [camel(key), isName ? camel(inner) : toCamelCase(inner)];
  });
  return Object.fromEntries(respelled);
}
