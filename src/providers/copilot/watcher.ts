import { z } from "zod/v3";
import { optionalCount } from "../acp/adapter.js";
import { type ApiError, type Cause, CUT_SHORT, causeOf, endingOfApiError } from "../acp/endings.js";
import type { Notice, TurnWatcher, WatchedTurn } from "../acp/watcher.js";

// Over the protocol Copilot sends its errors and notices as if they were the model's words, and always says `end_turn`.
// Each is preceded by an event of its own, which tells them apart.

export const EVENTS = ["user.message", "assistant.usage", "session.error", "session.warning", "session.info"];

const eventSchema = z.object({
  sessionId: z.string(),
  type: z.string(),
  /** Set for a subagent's. */
  agentId: z.string().nullish(),
  data: z.unknown(),
});
const usageSchema = z.object({
  model: z.string().nullish(),
  interactionType: z.string().nullish(),
  finishReason: z.string().nullish(),
  inputTokens: optionalCount,
  outputTokens: optionalCount,
  cacheReadTokens: optionalCount,
});
/** It leaves out the data of a large event. */
const statusSchema = z
  .object({
    message: z.string(),
    infoType: z.string().nullish(),
    errorType: z.string().nullish(),
    errorCode: z.string().nullish(),
    statusCode: z.number().nullish(),
  })
  .catch({ message: "It gave no reason." });

const PREFIXES: Record<string, string> = {
  "session.error": "Error",
  "session.warning": "Warning",
  "session.info": "Info",
};
/** Notices that only repeat what orcr knows. */
const ROUTINE = ["file_created", "configuration", "cancellation"];
/** The kinds of request that are no part of the conversation. */
const ASIDE = /subagent|compaction|background|sampling/;

export function watch({ name, sessionId, delivered, used }: WatchedTurn): TurnWatcher {
  /** The notices whose chunks are yet to come, by their text. */
  const announced = new Map<string, Notice>();
  let error: ApiError | undefined;
  let last: z.infer<typeof usageSchema> | undefined;
  return {
    onNotification(params) {
      const event = eventSchema.safeParse(params).data;
      if (event?.sessionId !== sessionId) return;
      const { type, agentId, data } = event;
      if (type === "user.message") return delivered();
      if (type === "assistant.usage") {
        const usage = usageSchema.safeParse(data).data;
        if (!usage) return;
        const { inputTokens, cacheReadTokens, outputTokens } = usage;
        used({ input_tokens: inputTokens, cached_input_tokens: cacheReadTokens, output_tokens: outputTokens });
        if (!agentId && !ASIDE.test(usage.interactionType ?? "")) [last, error] = [usage, undefined];
        return;
      }
      const status = statusSchema.parse(data);
      const { message, infoType } = status;
      announced.set(`${PREFIXES[type]}: ${message}`, {
        message: ROUTINE.includes(infoType ?? "") ? null : message,
        restart: !agentId && message.endsWith("Retrying..."),
      });
      if (type === "session.error" && !agentId) error = apiErrorOf(status);
    },

    noticeIn(update) {
      if (update.sessionUpdate !== "agent_message_chunk" || update.content.type !== "text") return null;
      const { text } = update.content;
      const [key, notice] = [...announced].find(([start]) => text.startsWith(start)) ?? [];
      if (key !== undefined) announced.delete(key);
      return notice ?? null;
    },

    corrections: ({ model }) => ({
      ending: error && endingOfApiError(name, error),
      stopReason:
        last?.finishReason === "tool_calls" ? "unfinished" : CUT_SHORT.find((reason) => reason === last?.finishReason),
      model: last?.model ?? model,
    }),
  };
}

const CAUSES: Record<string, Cause> = {
  authentication: "login",
  quota: "quota",
  user_weekly_rate_limited: "quota",
};

export function apiErrorOf({ message, errorType, errorCode, statusCode }: z.infer<typeof statusSchema>): ApiError {
  const error = {
    message,
    status: statusCode ?? undefined,
    details: { stop_reason: errorCode ?? errorType ?? undefined },
  };
  const cause = CAUSES[errorCode ?? ""] ?? CAUSES[errorType ?? ""] ?? causeOf(error);
  if (cause !== "other") return { ...error, cause };
  if (errorType === "rate_limit") return { ...error, cause: "rate" };
  // A lost connection has no status, and is the only such error that it retries.
  return { ...error, cause: !statusCode && /\bretried \d+ times/.test(message) ? "transient" : "other" };
}
