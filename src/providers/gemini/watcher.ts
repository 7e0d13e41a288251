import { z } from "zod/v3";
import { causeOf, endingOfApiError } from "../acp/endings.js";
import type { TurnWatcher, WatchedTurn } from "../acp/watcher.js";

const RETRY = /^\[Retry \d+\/\d+\] (.*)\. Retrying in (\d{1,9})s/s;
const RATE_LIMIT = /quota|\b429\b|rate.limit|too many requests/i;
/** Its code for a stream that ended before the reply did. */
const CUT = "NO_FINISH_REASON";

const metaSchema = z.object({ quota: z.object({ model_usage: z.array(z.object({ model: z.string() })) }) });

/**
 * Gemini says `end_turn` also when it has run out of retries for a faulty reply, and when a hook has stopped it. A
 * finished reply ends with a `usage_update`, so a last reply without one shows that the turn was cut short.
 */
export function watch({ name, delivered }: WatchedTurn): TurnWatcher {
  let isMetered = false;
  let isFinished = true;
  /** Why it retried, until the model says or does something. */
  let retriedFor = "";
  return {
    onUpdate(update) {
      if (update.sessionUpdate === "usage_update") {
        isMetered = isFinished = true;
        delivered();
      } else if (update.sessionUpdate === "agent_thought_chunk" && update.content.type === "text") {
        retriedFor = RETRY.exec(update.content.text)?.[1] ?? retriedFor;
      } else if (["agent_message_chunk", "tool_call", "tool_call_update"].includes(update.sessionUpdate)) {
        isFinished = false;
        retriedFor = "";
      }
    },

    noticeIn(update) {
      if (update.sessionUpdate !== "agent_thought_chunk" && update.sessionUpdate !== "agent_message_chunk") return null;
      if (update.content.type !== "text") return null;
      const message = update.content.text;
      if (update.sessionUpdate === "agent_message_chunk") {
        return /^\[MODE_UPDATE\] \w+$/.test(message) ? { message } : null;
      }
      if (update._meta?.retry === true) return { message, restart: true };
      const [, cause, seconds] = RETRY.exec(message) ?? [];
      if (cause === undefined) return null;
      return { message, limitWaitMs: RATE_LIMIT.test(cause) ? Number(seconds) * 1000 : 0 };
    },

    explain(error) {
      // It has the same words for every 429, but retries only a short limit.
      if (error.status === 429) return { ...error, cause: retriedFor === "" ? "quota" : "rate" };
      // It gives 500 for any error that has no status, so only one that it retried or that reads like one passes.
      const isOwn = error.status === 500 && retriedFor === "";
      return isOwn ? { ...error, cause: causeOf({ message: error.message }) } : error;
    },

    corrections({ meta, model }) {
      const cut = {
        message: "its model's reply was cut off.",
        cause: "transient",
        details: { stop_reason: CUT },
      } as const;
      // A faulty reply has an upper-case code. Other causes are API errors, which fail the prompt if they last.
      const fault = /^[A-Z_]+$/.exec(retriedFor)?.[0];
      return {
        ending: fault === CUT ? endingOfApiError(name, cut) : undefined,
        stopReason: fault ?? (isMetered && !isFinished ? "unfinished" : undefined),
        model: metaSchema.safeParse(meta).data?.quota.model_usage.at(-1)?.model ?? model,
      };
    },
  };
}
