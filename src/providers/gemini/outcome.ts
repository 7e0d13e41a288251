import { z } from "zod/v3";
import type { OutcomeWatcher } from "../acp/adapter.js";

export const RETRY = /^\[Retry \d+\/\d+\] (.*)\. Retrying in (\d+)s/s;

const metaSchema = z.object({ quota: z.object({ model_usage: z.array(z.object({ model: z.string() })) }) });

/**
 * Gemini says `end_turn` also when it has run out of retries for a faulty reply, and when a hook has stopped it. A
 * finished reply ends with a `usage_update`, so a last reply without one shows that the turn was cut short.
 */
export function watchOutcome(): OutcomeWatcher {
  let isMetered = false;
  let isFinished = true;
  /** Why it retried, until the model says or does something. */
  let fault: string | undefined;
  return {
    onUpdate(update) {
      if (update.sessionUpdate === "usage_update") isMetered = isFinished = true;
      else if (update.sessionUpdate === "agent_thought_chunk" && update.content.type === "text") {
        // A faulty reply has an upper-case code. Other causes are API errors, which fail the prompt if they last.
        fault = /^[A-Z_]+$/.exec(RETRY.exec(update.content.text)?.[1] ?? "")?.[0] ?? fault;
      } else if (["agent_message_chunk", "tool_call", "tool_call_update"].includes(update.sessionUpdate)) {
        isFinished = false;
        fault = undefined;
      }
    },
    corrections: ({ meta, model }) => ({
      stopReason: fault ?? (isMetered && !isFinished ? "unfinished" : undefined),
      model: metaSchema.safeParse(meta).data?.quota.model_usage.at(-1)?.model ?? model,
    }),
  };
}
