import type { SessionEvent } from "../../../contract/session.js";
import type { ModelUsage } from "../../../contract/usage.js";
import { sumByModel } from "../../shared/prices.js";
import type { TokenUsage } from "../protocol/notifications.js";
import { modelOfThread, sessionsDirOf } from "../protocol/rollout.js";
import type { Thread } from "../settings/thread.js";
import { priced } from "../turn/price.js";

/**
 * Adds up the model requests of this launch, its subagents' included. Codex repeats a thread's last report on a
 * resume, an error and a compaction, so a report counts only if the thread's total has moved.
 */
export class Meter {
  /** The input tokens of each thread so far. */
  private readonly totals = new Map<string, number>();
  /** The model that answers in each thread. A subagent may have its own. */
  private readonly models = new Map<string, string | null>();
  private sessionsDir: string | null = null;
  private serviceTier: string | null = null;
  private usage: ModelUsage[] = [];
  private requests = 0;

  constructor(private readonly emit: (event: SessionEvent) => void) {}

  /** A resume replays the thread's total, except in a fork that has had no turn. Its source's memo has that total. */
  open({ id, model, serviceTier, path }: Thread, memo: unknown): void {
    if (typeof memo === "number" && !this.totals.has(id)) this.totals.set(id, memo);
    this.noteModel(id, model);
    this.serviceTier = serviceTier;
    this.sessionsDir = path && sessionsDirOf(path);
  }

  noteModel(threadId: string, model: string): void {
    this.models.set(threadId, model);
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
    const request = priced(this.modelOf(threadId), this.serviceTier, {
      input: last.inputTokens,
      cacheRead: last.cachedInputTokens,
      cacheWrite: last.cacheWriteInputTokens,
      output: last.outputTokens,
    });
    this.usage = sumByModel([...this.usage, request]);
    this.emit({ type: "usage", usage: this.usage, requests: ++this.requests });
    return true;
  }

  /** Saves the thread's total as the agent's memo, for `open` in a later launch or a fork. */
  close(threadId: string): void {
    if (this.totals.has(threadId)) this.emit({ type: "memo", memo: this.totals.get(threadId) });
  }

  /** A subagent's model comes from its rollout, since it may have been started by an earlier launch. */
  private modelOf(threadId: string): string | null {
    const model = this.models.get(threadId) ?? (this.sessionsDir && modelOfThread(this.sessionsDir, threadId));
    this.models.set(threadId, model);
    return model;
  }
}
