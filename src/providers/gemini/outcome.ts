import { z } from "zod/v3";
import type { Auditor } from "../acp/adapter.js";

export const RETRY = /^\[Retry \d+\/\d+\] (.*)\. Retrying in (\d+)s/s;

const metaSchema = z.object({ quota: z.object({ model_usage: z.array(z.object({ model: z.string() })) }) });

/**
 * Gemini says `end_turn` also when it has run out of retries for a faulty reply, and when a hook has stopped it. What
 * shows is that its last request has no finished reply, each of which ends with a `usage_update`.
 */
export function audit(): Auditor {
  let isMetered = false;
  let isFinished = true;
  /** Why it retried, until the model says or does something. */
  let fault: string | undefined;
  return {
    see(update) {
      if (update.sessionUpdate === "usage_update") isMetered = isFinished = true;
      else if (update.sessionUpdate === "agent_thought_chunk" && update.content.type === "text") {
        // An error of the API, as opposed to a word for a faulty reply, fails the prompt if it lasts.
        fault = /^[A-Z_]+$/.exec(RETRY.exec(update.content.text)?.[1] ?? "")?.[0] ?? fault;
      } else if (["agent_message_chunk", "tool_call", "tool_call_update"].includes(update.sessionUpdate)) {
        isFinished = false;
        fault = undefined;
      }
    },
    findings: ({ meta, model }) => ({
      stopReason: fault ?? (isMetered && !isFinished ? "unfinished" : undefined),
      model: metaSchema.safeParse(meta).data?.quota.model_usage.at(-1)?.model ?? model,
    }),
  };
}
