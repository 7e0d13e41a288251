import type { Launch, SessionEvent } from "../session.js";
import { isConfined } from "./allowed-tools.js";
import { Meter } from "./meter.js";
import type { TokenUsage } from "./notifications.js";
import { Refusals } from "./refusals.js";
import type { Thread } from "./thread.js";

/** Reports what a headless launch uses and is refused, all of it before its ending. */
export class Tally {
  private readonly meter = new Meter();
  private refusals: Refusals | null = null;
  private threadId: string | null = null;

  constructor(
    private readonly launch: Launch,
    private readonly emit: (event: SessionEvent) => void,
  ) {}

  open({ id, path }: Thread): void {
    this.threadId = id;
    // A resume replays the thread's total, unless it is a fork that has had no turn. Its source's memo has it.
    const { memo } = this.launch;
    if (typeof memo === "number") this.meter.inherit(id, this.meter.totalOf(id) ?? memo);
    if (path !== null && isConfined(this.launch)) {
      this.refusals = new Refusals(path, this.launch, this.emit);
    }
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

  async findRefusals(): Promise<void> {
    await this.refusals?.look();
  }

  /** Never rejects. */
  close(): Promise<void> {
    const total = this.threadId === null ? undefined : this.meter.totalOf(this.threadId);
    if (total !== undefined) this.emit({ type: "memo", memo: total });
    return this.findRefusals().catch(() => {});
  }
}
