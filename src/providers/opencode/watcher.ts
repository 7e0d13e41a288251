import { z } from "zod/v3";
import { type Cause, causeOf } from "../acp/endings.js";
import type { TurnWatcher, WatchedTurn } from "../acp/watcher.js";
import { hasPromptSince, repliesSince } from "./database.js";
import { isVersion1 } from "./launch.js";

export function watch(turn: WatchedTurn): TurnWatcher {
  const since = Date.now();
  const major = isVersion1(turn.version) ? 1 : 2;
  let isSaved = false;
  return {
    ...(major === 1 ? watchVersion1(turn, since) : watchVersion2(turn)),
    // It keeps a prompt whatever becomes of the request.
    poll() {
      isSaved ||= hasPromptSince(turn.launch.env, major, turn.sessionId, since);
      if (isSaved) turn.delivered();
    },
  };
}

/**
 * Reads the outcome from version 1's database. Over the protocol it says `end_turn` for a reply that was cut, streams
 * abandoned attempts and its summaries as if they were answers, and gives an error without its status.
 */
function watchVersion1({ launch, sessionId }: WatchedTurn, since: number): TurnWatcher {
  return {
    explain(error) {
      const last = repliesSince(launch.env, sessionId, since).at(-1);
      const cause = causeOf({ ...error, status: last?.status ?? undefined });
      return { ...error, cause: cause === "other" && last?.retryable ? "transient" : cause };
    },

    corrections({ pieces }) {
      const replies = repliesSince(launch.env, sessionId, since);
      const last = replies.at(-1);
      if (!last) return { text: pieces.at(-1) };
      return {
        text: replies.findLast(({ text }) => text.trim() !== "")?.text ?? "",
        // It stops after a call when that is denied.
        stopReason: [null, "stop", "tool-calls"].includes(last.finish) ? undefined : (last.finish ?? undefined),
        model: last.model,
      };
    },
  };
}

const retrySchema = z.object({
  nextRetryAt: z.union([z.string(), z.number()]).pipe(z.coerce.date()),
  error: z.object({ message: z.string(), status: z.number().optional() }),
});

/** By version 2's names for its errors. */
const CAUSES: Record<string, Cause> = {
  "provider.auth": "login",
  "provider.quota": "quota",
  "provider.budget-limit": "quota",
  "provider.model-budget-limit": "quota",
  "provider.chatgpt-limit": "quota",
  "provider.free-limit": "quota",
  "provider.go-limit": "quota",
  "provider.timeout": "transient",
  "provider.rate-limit": "rate",
  "provider.internal": "transient",
  "provider.transport": "transient",
};

function watchVersion2({ delivered }: WatchedTurn): TurnWatcher {
  return {
    noticeIn({ _meta }) {
      const retry = _meta && retrySchema.safeParse(_meta["opencode/retry"]).data;
      if (!retry) return null;
      delivered();
      const { message, status } = retry.error;
      return { message, limitWaitMs: status === 429 ? retry.nextRetryAt.getTime() - Date.now() : 0 };
    },
    explain: (error) => ({ ...error, cause: CAUSES[error.details?.stop_reason ?? ""] ?? error.cause }),
    // It has the model go on from where a reply was cut, in a new message.
    corrections: ({ pieces }) => ({ text: pieces.join("") }),
  };
}
