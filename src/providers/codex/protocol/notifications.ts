import { z } from "zod/v3";
import { epochSeconds, tokenCount } from "../../shared/figures.js";
import type { Incoming } from "./app-server.js";

// The messages of the app server that orcr reads, cut down from `codex app-server generate-json-schema`.

export const turnErrorSchema = z.object({
  message: z.string(),
  codexErrorInfo: z.unknown(),
  additionalDetails: z.string().nullish(),
});
export type TurnError = z.infer<typeof turnErrorSchema>;

const tokensSchema = z.object({
  inputTokens: tokenCount,
  cachedInputTokens: tokenCount,
  cacheWriteInputTokens: tokenCount.default(0),
  outputTokens: tokenCount,
});
const tokenUsageSchema = z.object({ total: tokensSchema, last: tokensSchema });
export type TokenUsage = z.infer<typeof tokenUsageSchema>;

const windowSchema = z.object({ usedPercent: z.number().finite(), resetsAt: epochSeconds }).nullish();
export const rateLimitsSchema = z.object({
  limitId: z.string().nullish(),
  primary: windowSchema,
  secondary: windowSchema,
});
export type RateLimits = z.infer<typeof rateLimitsSchema>;

const turnSchema = z.object({ id: z.string(), status: z.string(), error: turnErrorSchema.nullish() });
export type Turn = z.infer<typeof turnSchema>;

/** The reply to thread/start, thread/resume and thread/fork. */
export const openedSchema = z.object({
  thread: z.object({ id: z.string(), path: z.string().nullable(), name: z.string().nullish() }),
  model: z.string(),
  serviceTier: z.string().nullish(),
  activePermissionProfile: z.object({ id: z.string() }).nullish(),
});

export const agentMessageSchema = z.object({
  text: z.string(),
  phase: z.string().nullish(),
  delivery: z.string().nullish(),
  questions: z.array(z.object({ title: z.string(), options: z.array(z.string()).nullish() })).nullish(),
});
export type AgentMessage = z.infer<typeof agentMessageSchema>;

const call = { id: z.string(), status: z.string() };
const itemSchema = z.discriminatedUnion("type", [
  z.object({ type: z.literal("userMessage"), clientId: z.string().nullish() }),
  agentMessageSchema.extend({ type: z.literal("agentMessage") }),
  z.object({ type: z.literal("reasoning") }),
  z.object({ type: z.literal("contextCompaction") }),
  z.object({ type: z.literal("subAgentActivity"), kind: z.string(), agentThreadId: z.string() }),
  z.object({
    type: z.literal("commandExecution"),
    ...call,
    command: z.string(),
    aggregatedOutput: z.string().nullish(),
  }),
  z.object({
    type: z.literal("fileChange"),
    ...call,
    changes: z.array(
      z.object({
        path: z.string(),
        kind: z.object({ type: z.string(), move_path: z.string().nullish() }),
        diff: z.string(),
      }),
    ),
  }),
  z.object({
    type: z.literal("mcpToolCall"),
    ...call,
    server: z.string(),
    tool: z.string(),
    arguments: z.unknown(),
    result: z.object({ content: z.array(z.object({ text: z.string().optional() })) }).nullish(),
    error: z.object({ message: z.string() }).nullish(),
  }),
  z.object({ type: z.literal("collabAgentToolCall"), ...call, tool: z.string(), prompt: z.string().nullish() }),
  z.object({ type: z.literal("webSearch"), id: z.string(), query: z.string() }),
  z.object({ type: z.literal("imageView"), id: z.string(), path: z.string() }),
]);
export type Item = z.infer<typeof itemSchema>;

const hookRunSchema = z.object({
  id: z.string(),
  eventName: z.string(),
  status: z.string(),
  entries: z.array(z.object({ text: z.string() })),
});
export type HookRun = z.infer<typeof hookRunSchema>;

const threadId = z.string();
const notificationSchema = z.discriminatedUnion("method", [
  z.object({ method: z.enum(["turn/started", "turn/completed"]), threadId, turn: turnSchema }),
  z.object({ method: z.enum(["item/started", "item/completed"]), threadId, item: itemSchema }),
  z.object({ method: z.literal("item/agentMessage/delta"), threadId, itemId: z.string(), delta: z.string() }),
  z.object({
    method: z.literal("thread/tokenUsage/updated"),
    threadId,
    turnId: z.string(),
    tokenUsage: tokenUsageSchema,
  }),
  z.object({ method: z.enum(["hook/started", "hook/completed"]), threadId, run: hookRunSchema }),
  z.object({ method: z.literal("model/rerouted"), threadId, toModel: z.string() }),
  z.object({ method: z.literal("error"), threadId, error: turnErrorSchema, willRetry: z.boolean() }),
  z.object({ method: z.literal("warning"), message: z.string() }),
  z.object({ method: z.literal("account/rateLimits/updated"), rateLimits: rateLimitsSchema }),
  z.object({ method: z.literal("serverRequest/resolved"), requestId: z.union([z.string(), z.number()]) }),
]);
export type Notification = z.infer<typeof notificationSchema>;

/** Null for a method or a kind of item that orcr has no use for. Throws if a known one has changed its shape. */
export function readNotification({ method, params }: Incoming): Notification | null {
  const parsed = notificationSchema.safeParse({ ...(params as object), method });
  if (parsed.success) return parsed.data;
  if (parsed.error.issues.every((issue) => issue.code === "invalid_union_discriminator")) return null;
  throw parsed.error;
}
