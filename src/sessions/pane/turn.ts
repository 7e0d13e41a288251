import { randomUUID } from "node:crypto";
import type { Answer, Ending, SessionEvent } from "../../contract/session.js";
import { PaneGone } from "../../hosts/shared/driver.js";
import { writePrivateFile } from "../../os/files.js";
import type { TurnReader } from "../../providers/shared/tui.js";
import type { PaneProgress } from "../../store/panes.js";
import { endingOfExit } from "./endings.js";
import { LogFollower } from "./follower.js";
import type { Outbox } from "./outbox.js";
import { PollSchedule } from "./poll-schedule.js";
import type { LivePane, TurnSettings } from "./session.js";
import { TurnState } from "./state.js";
import { Typist } from "./typist.js";
import { Waker } from "./waker.js";

/** How often to check that the TUI is still running when nothing else happens. */
const CHECK_MS = 1000;

export interface TurnResult {
  ending: Ending;
  /** Where the next session reads on. Absent unless the TUI can be used again. */
  progress?: PaneProgress;
}

/** Follows one turn through the TUI's hooks and transcript, and decides when it has ended. `Typist` does the input. */
export class PaneTurn {
  readonly state = new TurnState(() => this.emit({ type: "ready" }));
  readonly polls = new PollSchedule();
  readonly waker = new Waker();
  readonly logs: LogFollower;
  private readonly typist: Typist;
  /** The messages that the TUI has taken into the running turn, and may not have put in its session yet. */
  private readonly joined: string[] = [];
  private checkedAt = performance.now();

  constructor(
    readonly settings: TurnSettings,
    readonly pane: LivePane,
    readonly outbox: Outbox,
    readonly emit: (event: SessionEvent) => void,
  ) {
    this.logs = new LogFollower(pane.folder, pane.progress, (text) => this.onPrompt(text));
    this.typist = new Typist(this);
    if (pane.memo !== undefined) emit({ type: "memo", memo: pane.memo });
  }

  /** When `closing` is aborted, this returns without waiting for the TUI. */
  async run(closing: AbortSignal): Promise<TurnResult> {
    closing.addEventListener("abort", this.waker.wake);
    try {
      for (;;) {
        const result = await (this.resultIfEnded(closing.aborted) ?? this.typist.act());
        if (result?.ending.status === "blocked") await this.typist.notify(result.ending.blocked);
        if (result) return result;
        await this.waker.sleep(this.logs.watched, Math.min(this.polls.msToNext, CHECK_MS));
      }
    } catch (thrown) {
      if (!(thrown instanceof PaneGone)) throw thrown;
      return await (this.resultIfEnded(false) ?? this.resultOfExit());
    } finally {
      this.logs.endTurn();
      this.waker.close();
    }
  }

  answer(answer: Answer): void {
    if (!this.typist.answerDialog(answer)) {
      this.state.move("answer");
      this.logs.reader?.answer(answer);
    }
    this.polls.reset(this.state.hasBegun ? "slow" : "fast");
    this.waker.wake();
  }

  /** Interrupts the turn, which then has this ending. */
  stop(ending: Ending): void {
    if (this.state.goal.to === "stop") return;
    this.state.goal = { to: "stop", ending };
    if (this.state.hasBegun) this.typist.pressEscape();
    this.waker.wake();
  }

  private resultIfEnded(closing: boolean): TurnResult | Promise<TurnResult> | null {
    const { logs, outbox, state } = this;
    const vanished = this.hasVanished();
    const outcome = this.readOutcome();
    const exited = vanished || logs.exitCode !== null;
    const stoppedAs = state.goal.to === "stop" ? state.goal.ending : null;
    const canType = !stoppedAs && !closing && !exited && state.phase !== "host_down";
    // The turn goes on past an outcome while a message is in flight, or is waiting and can still be typed.
    const continues = outbox.inFlight || (outcome?.status === "completed" && canType && outbox.next);
    if (outcome && !continues) {
      // After a person's own turn the TUI may still wake for its background commands: they expect to hear of those.
      if (!exited && !(this.settings.observing && outcome.status === "completed")) this.muteOwnPrompts();
      const ending = outcome.status === "interrupted" ? (stoppedAs ?? outcome) : outcome;
      const atLimit = outcome.status === "blocked" && outcome.blocked.kind === "limit";
      const dialog_due = atLimit && this.settings.tui.dialogs.limit !== undefined;
      return logs.reader?.keepsWorking ? { ending } : { ending, progress: { ...logs.progress, dialog_due } };
    }
    if (exited) return this.resultOfExit();
    // A turn that is told to stop before anything was typed ends at once. Any other waits for the TUI, unless closing.
    const typedNothing = !state.hasBegun && !outbox.inFlight;
    if (!closing && !(stoppedAs && typedNothing)) return null;
    const ending = stoppedAs ?? { status: "interrupted" };
    return typedNothing && !logs.reader ? { ending, progress: logs.progress } : { ending };
  }

  /** Reads what is new in the logs. Gives this turn's outcome, if it has one, and discards that of any other turn. */
  private readOutcome(): Ending | null {
    const { logs, state } = this;
    if (logs.catchUp() && state.hasBegun && !this.outbox.next) this.polls.reset("slow");
    let outcome: Ending | null;
    // A reader may take the outcome from another file, so records that were written before that must be read first.
    do outcome = logs.reader?.outcome() ?? null;
    while (outcome && logs.catchUp());
    if (!logs.reader?.hasQueuedPrompt)
      for (const messageId of this.joined.splice(0)) this.emit({ type: "delivered", messageId });
    this.typist.updateIdleTime({ working: logs.reader !== null && !outcome });
    if (!outcome || state.hasBegun) return outcome;
    logs.endTurn();
    this.polls.reset("fast");
    return null;
  }

  private onPrompt(text: string): TurnReader {
    const { state, logs, outbox } = this;
    const { tui, launch, observing } = this.settings;
    const message = outbox.acknowledge(text);
    if (!message && !(tui.ownPrompt && text.startsWith(tui.ownPrompt))) this.pane.markTypedTo();
    const first = !state.hasBegun && (message !== null || observing);
    if (first && logs.session) this.emit({ type: "session", ...logs.session });
    if (first) this.emit({ type: "delivered", messageId: message?.id ?? "" });
    else if (message) this.joined.push(message.id);
    if (first) state.move("prompt_confirmed");
    if (state.hasBegun && state.goal.to === "stop") this.typist.pressEscape();
    return (
      logs.reader ??
      tui.follow(launch, {
        byPerson: message === null,
        folder: this.pane.folder.root,
        emit: (event) => state.hasBegun && this.onReaderEvent(event),
        say: (words) => outbox.add({ id: randomUUID(), text: words, raw: false, images: [] }),
      })
    );
  }

  private onReaderEvent(event: SessionEvent): void {
    // `alive` may come from the screen, which is then worth reading at a steady rate.
    if (event.type === "alive") this.polls.reset("slow");
    if (event.type === "blocked") this.state.move("request");
    if (event.type === "unblocked") this.state.move("answer");
    this.typist.report(event);
  }

  /** Keeps the TUI from prompting itself, as it would when a background command ends or is stopped. */
  private muteOwnPrompts(): void {
    const { ownPrompt } = this.settings.tui;
    if (ownPrompt) writePrivateFile(this.pane.folder.muted, `"prompt":"${ownPrompt}\n`);
  }

  /** Whether the TUI is gone without a line in the journal to say so, as when its host was killed. */
  private hasVanished(): boolean {
    const { pid } = this.logs;
    if (this.pane.ref === null) return true;
    if (pid === null || performance.now() < this.checkedAt + CHECK_MS / 2) return false;
    this.checkedAt = performance.now();
    return !this.pane.isRunning(pid);
  }

  /** Before the turn has begun, the screen may show why the TUI exited. Afterwards it shows only the conversation. */
  private async resultOfExit(): Promise<TurnResult> {
    const view = this.state.hasBegun ? null : await this.typist.keyboard.look().catch(() => null);
    return { ending: endingOfExit(this.settings.tui, this.pane.folder, this.logs.exitCode, view?.screen ?? "") };
  }
}
