import type { SessionEvent } from "../../../contract/session.js";
import type { Launch } from "../../shared/session.js";
import type { TokenUsage } from "../protocol/notifications.js";
import type { Thread } from "../settings/thread.js";
import { Meter } from "./meter.js";

/** Reports the tokens that a headless launch uses. */
export class Tally {
  private readonly meter = new Meter();
  private threadId: string | null = null;

  constructor(
    private readonly launch: Launch,
    private readonly emit: (event: SessionEvent) => void,
  ) {}

  open({ id }: Thread): void {
    this.threadId = id;
    // A resume replays the thread's total, unless it is a fork that has had no turn. Its source's memo has it.
    const { memo } = this.launch;
    if (typeof memo === "number") this.meter.inherit(id, this.meter.totalOf(id) ?? memo);
  }

  /** Whether the report was of a new request to the model. */
  count(threadId: string, report: TokenUsage, ofRunningTurn: boolean): boolean {
    if (!ofRunningTurn) this.meter.inherit(threadId, report.total.inputTokens);
    const usage = this.meter.count(threadId, report);
    if (usage) this.emit(usage);
    return usage !== null;
  }

  noteToolCall(): void {
    this.emit(this.meter.inProgress());
  }

  close(): void {
    const total = this.threadId === null ? undefined : this.meter.totalOf(this.threadId);
    if (total !== undefined) this.emit({ type: "memo", memo: total });
  }
}
