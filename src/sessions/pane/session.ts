import type { Answer, Ending, Message, SessionEvent } from "../../contract/session.js";
import { Channel } from "../../os/channel.js";
import { settlesWithin } from "../../os/time.js";
import type { Session } from "../../providers/shared/session.js";
import type { PaneProgress } from "../../store/panes.js";
import { Conductor, type LivePane, type Stage } from "./conductor.js";
import { endingOfThrown } from "./endings.js";
import { Outbox } from "./outbox.js";

/** Longer than any one call to a host that is well. */
const CLOSE_MS = 3000;

export interface Lease {
  /** Finds or starts the TUI. */
  take(signal: AbortSignal): Promise<LivePane>;
  /** Only for a TUI that was left at rest. `progress` is where the next session goes on. */
  giveBack(progress: PaneProgress): void;
}

/** An agent's real TUI, in a pane of any host. Unlike a headless provider it outlives the session. */
export class PaneSession implements Session {
  readonly paced = true;
  readonly events = this.stream();
  private readonly channel = new Channel<SessionEvent>();
  private readonly outbox = new Outbox();
  private readonly abort = new AbortController();
  private readonly finished: Promise<Ending>;
  private conductor: Conductor | null = null;

  constructor(
    stage: Stage,
    private readonly lease: Lease,
  ) {
    this.finished = this.run(stage).finally(() => this.channel.close());
  }

  send(message: Message): void {
    this.outbox.add(message);
    this.conductor?.wake();
  }

  answer(answer: Answer): void {
    this.conductor?.answer(answer);
  }

  interrupt(): void {
    if (this.conductor) this.conductor.stop({ status: "interrupted" });
    else this.abort.abort();
  }

  stopAwaiting(): void {
    this.conductor?.stopAwaiting();
  }

  async close(): Promise<void> {
    this.abort.abort();
    const progress = (await settlesWithin(this.finished, CLOSE_MS)) && this.conductor?.progress;
    if (progress) this.lease.giveBack(progress);
  }

  private async *stream(): AsyncGenerator<SessionEvent> {
    yield* this.channel;
    const ending = await this.finished;
    // Until the reader has seen `ended` it may send more, and must hear what became of that.
    yield* this.outbox.giveBack();
    yield { type: "ended", ending };
  }

  private async run(stage: Stage): Promise<Ending> {
    const { signal } = this.abort;
    try {
      const pane = await this.lease.take(signal);
      this.conductor = new Conductor(stage, pane, this.outbox, (event) => this.channel.push(event));
      return await this.conductor.run(signal);
    } catch (thrown) {
      return signal.aborted ? { status: "interrupted" } : endingOfThrown(thrown);
    }
  }
}
