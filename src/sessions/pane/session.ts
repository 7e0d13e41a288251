import { toFailure } from "../../contract/errors.js";
import type { Answer, Message, SessionEvent } from "../../contract/session.js";
import type { PaneDriver, PaneRef } from "../../hosts/shared/driver.js";
import { AsyncQueue } from "../../os/streams/async-queue.js";
import { settlesWithin } from "../../os/time.js";
import { failed } from "../../providers/shared/endings.js";
import type { Launch, Session } from "../../providers/shared/session.js";
import type { Tui } from "../../providers/shared/tui.js";
import type { PaneProgress } from "../../store/panes.js";
import type { PaneFolder } from "./folder.js";
import { Outbox } from "./outbox.js";
import { PaneTurn, type TurnResult } from "./turn.js";

/** Longer than any one call to a healthy host. */
const CLOSE_MS = 3000;

export interface TurnSettings {
  tui: Tui;
  launch: Launch;
  /** The agent's path. */
  label: string;
  /** Whether a person has already typed the turn's prompt, so that the session only follows it. */
  observing: boolean;
  startTimeoutMs: number;
  /** Takes the agent's secrets out of a text that goes straight to a person. */
  redact(text: string): string;
}

export interface LivePane {
  driver: PaneDriver;
  /** Null if the TUI exited before the host could name its pane. */
  ref: PaneRef | null;
  folder: PaneFolder;
  progress: PaneProgress;
  /** From the `TuiCommand` of a TUI that has just been started. */
  memo?: unknown;
  isRunning(pid: number): boolean;
  /** Records that a person has typed a prompt to it. */
  markTypedTo(): void;
}

export interface Lease {
  /** Finds or starts the TUI. */
  take(signal: AbortSignal): Promise<LivePane>;
  /** Called only if the TUI can be used again. The next session reads on from `progress`. */
  giveBack(progress: PaneProgress): void;
}

/** Runs one turn in an agent's real TUI, in a pane of any host. The TUI outlives the session. See `TurnState`. */
export class PaneSession implements Session {
  readonly paced = true;
  readonly events = this.stream();
  private readonly queue = new AsyncQueue<SessionEvent>();
  private readonly outbox = new Outbox();
  private readonly abort = new AbortController();
  private readonly finished: Promise<TurnResult>;
  /** Absent until the lease has given the pane. */
  private turn?: PaneTurn;

  constructor(
    settings: TurnSettings,
    private readonly lease: Lease,
  ) {
    this.finished = this.run(settings).finally(() => this.queue.close());
  }

  send(message: Message): void {
    this.outbox.add(message);
    this.turn?.waker.wake();
  }

  answer(answer: Answer): void {
    this.turn?.answer(answer);
  }

  interrupt(): void {
    if (this.turn) this.turn.stop({ status: "interrupted" });
    else this.abort.abort();
  }

  stopAwaiting(): void {
    this.turn?.logs.reader?.stopAwaiting?.();
    this.turn?.waker.wake();
  }

  async close(): Promise<void> {
    this.abort.abort();
    const progress = (await settlesWithin(this.finished, CLOSE_MS)) && (await this.finished).progress;
    if (progress) this.lease.giveBack(progress);
  }

  private async *stream(): AsyncGenerator<SessionEvent> {
    yield* this.queue;
    const { ending } = await this.finished;
    // The consumer may send more until it has seen `ended`, and must learn what became of those messages too.
    yield* this.outbox.drainUndelivered();
    yield { type: "ended", ending };
  }

  private async run(settings: TurnSettings): Promise<TurnResult> {
    const { signal } = this.abort;
    try {
      this.turn = new PaneTurn(settings, await this.lease.take(signal), this.outbox, (event) => this.queue.push(event));
      return await this.turn.run(signal);
    } catch (thrown) {
      return { ending: signal.aborted ? { status: "interrupted" } : failed(toFailure(thrown)) };
    }
  }
}
