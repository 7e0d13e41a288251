import type { SessionEvent } from "../../../contract/session.js";
import { sumUsage, UNKNOWN_USAGE, type Usage } from "../../../contract/usage.js";
import type { TokenUsage } from "../protocol/notifications.js";

/**
 * Adds up the model requests of this launch, its subagents' included. Codex repeats a thread's last report on a
 * resume, an error and a compaction, so a report counts only if the thread's total has moved.
 */
export class Meter {
  /** The input tokens of each thread so far. */
  private readonly totals = new Map<string, number>();
  private usage: Usage = UNKNOWN_USAGE;
  private requests = 0;

  constructor(private readonly emit: (event: SessionEvent) => void) {}

  /** A resume replays the thread's total, except in a fork that has had no turn. Its source's memo has that total. */
  open(threadId: string, memo: unknown): void {
    if (typeof memo === "number" && !this.totals.has(threadId)) this.totals.set(threadId, memo);
  }

  /** Codex reports a request only once its tool calls have finished, so the request's number is announced first. */
  noteToolCall(): void {
    this.emit({ type: "request", number: this.requests + 1 });
  }

  /** Whether the report was of a new request. One that is not of a running turn holds tokens from before this launch. */
  count(threadId: string, { total, last }: TokenUsage, ofRunningTurn: boolean): boolean {
    if (ofRunningTurn && total.inputTokens === (this.totals.get(threadId) ?? 0)) return false;
    this.totals.set(threadId, total.inputTokens);
    if (!ofRunningTurn) return false;
    const request = {
      input_tokens: last.inputTokens,
      cached_input_tokens: last.cachedInputTokens,
      output_tokens: last.outputTokens,
      cost_usd: null,
    };
    this.usage = sumUsage([this.usage, request]);
    this.emit({ type: "usage", usage: this.usage, requests: ++this.requests });
    return true;
  }

  /** Saves the thread's total as the agent's memo, for `open` in a later launch or a fork. */
  close(threadId: string): void {
    if (this.totals.has(threadId)) this.emit({ type: "memo", memo: this.totals.get(threadId) });
  }
}
