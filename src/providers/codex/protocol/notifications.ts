import { z } from "zod/v3";
import type { Incoming } from "./app-server.js";

// The notifications that orcr reads, cut down from `codex app-server generate-json-schema`.

export const turnErrorSchema = z.object({
  message: z.string(),
  codexErrorInfo: z.unknown(),
  additionalDetails: z.string().nullish(),
});
export type TurnError = z.infer<typeof turnErrorSchema>;

const tokensSchema = z.object({ inputTokens: z.number(), cachedInputTokens: z.number(), outputTokens: z.number() });
const tokenUsageSchema = z.object({ total: tokensSchema, last: tokensSchema });
export type TokenUsage = z.infer<typeof tokenUsageSchema>;

const windowSchema = z.object({ usedPercent: z.number(), resetsAt: z.number().nullish() }).nullish();
export const rateLimitsSchema = z.object({ primary: windowSchema, secondary: windowSchema });
export type RateLimits = z.infer<typeof rateLimitsSchema>;

const turnSchema = z.object({ id: z.string(), status: z.string(), error: turnErrorSchema.nullish() });
export type Turn = z.infer<typeof turnSchema>;

const item = <Type extends string, Shape extends z.ZodRawShape>(
  type: Type,
  shape: Shape,
): Tagged<"type", Type, Shape> => z.object({ type: z.literal(type), ...shape }) as Tagged<"type", Type, Shape>;
type Tagged<Key extends string, Tag, Shape extends z.ZodRawShape> = z.ZodObject<Record<Key, z.ZodLiteral<Tag>> & Shape>;

export const agentMessageSchema = z.object({
  text: z.string(),
  phase: z.string().nullish(),
  delivery: z.string().nullish(),
  questions: z.array(z.object({ title: z.string(), options: z.array(z.string()).nullish() })).nullish(),
});
export type AgentMessage = z.infer<typeof agentMessageSchema>;

const call = { id: z.string(), status: z.string() };
const itemSchema = z.discriminatedUnion("type", [
  item("userMessage", { clientId: z.string().nullish() }),
  item("agentMessage", agentMessageSchema.shape),
  item("reasoning", {}),
  item("contextCompaction", {}),
  item("subAgentActivity", { kind: z.string(), agentThreadId: z.string() }),
  item("commandExecution", { ...call, command: z.string(), aggregatedOutput: z.string().nullish() }),
  item("fileChange", {
    ...call,
    changes: z.array(
      z.object({
        path: z.string(),
        kind: z.object({ type: z.string(), move_path: z.string().nullish() }),
        diff: z.string(),
      }),
    ),
  }),
  item("mcpToolCall", {
    ...call,
    server: z.string(),
    tool: z.string(),
    arguments: z.unknown(),
    result: z.object({ content: z.array(z.object({ text: z.string().optional() })) }).nullish(),
    error: z.object({ message: z.string() }).nullish(),
  }),
  item("collabAgentToolCall", { ...call, tool: z.string(), prompt: z.string().nullish() }),
  item("webSearch", { id: z.string(), query: z.string() }),
  item("imageView", { id: z.string(), path: z.string() }),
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
