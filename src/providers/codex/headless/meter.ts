import type { SessionEvent } from "../../../contract/session.js";
import { sumUsage, UNKNOWN_USAGE, type Usage } from "../../../contract/usage.js";
import type { TokenUsage } from "../protocol/notifications.js";

/**
 * Adds up the model requests of this launch, its subagents' included. Codex repeats a thread's last report on a
 * resume, an error and a compaction, so a report counts only if the thread's total has moved.
 */
export class Meter {
  private readonly totals = new Map<string, number>();
  private usage: Usage = UNKNOWN_USAGE;
  private requests = 0;

  /** The thread's input tokens so far. */
  totalOf(threadId: string): number | undefined {
    return this.totals.get(threadId);
  }

  /** Notes input tokens that were used before this launch. */
  inherit(threadId: string, inputTokens: number): void {
    this.totals.set(threadId, inputTokens);
  }

  /** Codex reports a request only once its tool calls have finished. */
  inProgress(): SessionEvent {
    return { type: "request", number: this.requests + 1 };
  }

  count(threadId: string, { total, last }: TokenUsage): SessionEvent | null {
    if (total.inputTokens === (this.totals.get(threadId) ?? 0)) return null;
    this.totals.set(threadId, total.inputTokens);
    const request = {
      input_tokens: last.inputTokens,
      cached_input_tokens: last.cachedInputTokens,
      output_tokens: last.outputTokens,
      cost_usd: null,
    };
    this.usage = sumUsage([this.usage, request]);
    return { type: "usage", usage: this.usage, requests: ++this.requests };
  }
}
