import { randomUUID } from "node:crypto";
import { basename } from "node:path";
import { type Blocked, blockedOn } from "../../contract/blocked.js";
import { toFailure } from "../../contract/errors.js";
import type { Answer, Ending, SessionEvent } from "../../contract/session.js";
import { type PaneDriver, PaneGone, type PaneRef } from "../../hosts/shared/driver.js";
import { writePrivateFile } from "../../os/files.js";
import { attentiveNow } from "../../os/time.js";
import { stoppedAt } from "../../providers/shared/endings.js";
import type { Launch } from "../../providers/shared/session.js";
import type { Tui, TurnReader } from "../../providers/shared/tui.js";
import type { PaneProgress } from "../../store/panes.js";
import { Dialogs } from "./dialogs.js";
import { endingOfExit, hungStart, strayedSession } from "./endings.js";
import type { PaneFolder } from "./folder.js";
import { Follower } from "./follower.js";
import { Keyboard, type View } from "./keyboard.js";
import type { Outbox } from "./outbox.js";
import { Pace } from "./pace.js";
import { Waker } from "./waker.js";

/** How often the TUI is checked on when nothing happens. */
const CHECK_MS = 1000;

export interface Stage {
  tui: Tui;
  launch: Launch;
  /** The agent's path. */
  label: string;
  /** Whether the turn is one that a person has typed already. */
  observing: boolean;
  startTimeoutMs: number;
}

export interface LivePane {
  driver: PaneDriver;
  /** Null if the TUI exited before the host could name its pane. */
  ref: PaneRef | null;
  folder: PaneFolder;
  progress: PaneProgress;
  /** What the TUI's command asked to be remembered. */
  memo?: unknown;
  isRunning(pid: number): boolean;
  /** Records that a person has typed a prompt to it. */
  markTypedTo(): void;
}

/**
 * Takes a TUI through one turn. Hooks and transcript say what happened; the screen says only where it is safe to
 * type. A turn that someone else began is waited out first.
 */
export class Conductor {
  /** Set if the turn left the TUI at rest. */
  progress: PaneProgress | null = null;
  private readonly waker = new Waker();
  readonly wake = this.waker.wake;
  private readonly pace = new Pace();
  private readonly follower: Follower;
  private readonly keyboard: Keyboard;
  private readonly dialogs: Dialogs;
  /** What to do at the keyboard next, in order. */
  private readonly chores: (() => Promise<unknown>)[] = [];
  private ready = false;
  /** Whether the turn that is being read is this session's. */
  private own = false;
  /** Whether the reader is holding the turn for an answer. */
  private holding = false;
  private stopping: Ending | null = null;
  /** Whether the host gave no screen when it was last asked, so that no message can be typed. */
  private blind = false;
  /** Whether the TUI has exited, or vanished. */
  private over = false;
  /** Since when the TUI has had nothing to do but take a prompt. */
  private idleSince = attentiveNow();
  private checkedAt = performance.now();

  constructor(
    private readonly stage: Stage,
    private readonly pane: LivePane,
    private readonly outbox: Outbox,
    private readonly emit: (event: SessionEvent) => void,
  ) {
    this.follower = new Follower(pane.folder, pane.progress, { onPrompt: (text) => this.onPrompt(text) });
    this.keyboard = new Keyboard(pane.driver, pane.ref ?? { terminal: "" }, stage.tui);
    this.dialogs = new Dialogs(stage, this.keyboard, (event) => this.report(event));
    if (pane.memo !== undefined) emit({ type: "memo", memo: pane.memo });
  }

  async run(signal: AbortSignal): Promise<Ending> {
    signal.addEventListener("abort", this.wake);
    try {
      for (;;) {
        const ending = this.listen(signal.aborted) ?? (await (this.over ? this.exited() : this.act()));
        if (ending?.status === "blocked") await this.notify(ending.blocked);
        if (ending) return ending;
        await this.waker.sleep(this.follower.watched, Math.min(this.pace.msToNextLook, CHECK_MS));
      }
    } catch (thrown) {
      if (!(thrown instanceof PaneGone)) throw thrown;
      return this.listen(false) ?? (await this.exited());
    } finally {
      this.follower.endTurn();
      this.waker.close();
    }
  }

  answer(answer: Answer): void {
    if (this.dialogs.isOpen) this.chores.push(() => this.dialogs.answer(answer));
    else {
      this.holding = false;
      this.follower.reader?.answer(answer);
    }
    if (this.own) this.pace.rest();
    else this.pace.hurry();
    this.wake();
  }

  stopAwaiting(): void {
    this.follower.reader?.stopAwaiting?.();
    this.wake();
  }

  /** Has the TUI drop the turn, which then ends like this. */
  stop(ending: Ending): void {
    if (this.stopping) return;
    this.stopping = ending;
    if (this.own) this.pressEscape();
    this.wake();
  }

  /** Reads what is new, and gives the ending if that was all. */
  private listen(closing: boolean): Ending | null {
    const { follower, outbox } = this;
    const gone = this.isGone();
    let outcome: Ending | null | undefined;
    if (follower.catchUp() && this.own && !outbox.next) this.pace.rest();
    // A reader may go by a file of its own, so what was written before that must be read before it counts.
    do outcome = follower.reader?.outcome();
    while (outcome && follower.catchUp());
    if (outcome && !this.own) {
      follower.endTurn();
      this.pace.hurry();
    }
    const busy = follower.reader !== null && !outcome;
    if (busy || this.dialogs.isOpen) this.idleSince = attentiveNow();

    this.over = gone || follower.exitCode !== null;
    const goesOn = outcome?.status === "completed" && !this.stopping && !closing && !this.over && !this.blind;
    if (this.own && outcome && !outbox.inFlight && !(goesOn && outbox.next)) {
      const atLimit = outcome.status === "blocked" && outcome.blocked.kind === "limit";
      const dialog_due = atLimit && this.stage.tui.dialogs.limit !== undefined;
      if (!follower.reader?.keepsWorking) this.progress = { ...follower.progress, dialog_due };
      // What a person has had started is left running, and they expect to hear of it.
      if (!this.stage.observing || outcome.status !== "completed") this.mute();
      return outcome.status === "interrupted" ? (this.stopping ?? outcome) : outcome;
    }
    if (this.over || (!closing && (!this.stopping || this.own || outbox.inFlight))) return null;
    // Nothing was typed, or a person's own turn is under way, which the next session will find.
    if (!this.own && !outbox.inFlight && !busy) this.progress = follower.progress;
    return this.stopping ?? { status: "interrupted" };
  }

  /** Does what is due at the keyboard. */
  private async act(): Promise<Ending | null> {
    const { follower, outbox, stage } = this;
    for (const chore of this.chores.splice(0)) await chore();
    const foreign = follower.reader !== null && !this.own;
    const mayType = outbox.next !== undefined && !this.holding && !this.stopping;
    if (foreign || this.holding) this.pace.rest();
    if (foreign || !this.pace.isDue(mayType)) return null;

    const view = await this.lookAtScreen();
    if (!view) return null;
    this.pace.slowDown({ eager: !this.own || mayType || this.dialogs.isOpen });
    // A dialog that a hook has just announced is the reader's.
    if (follower.catchUp()) {
      this.wake();
      return null;
    }
    if (this.stopping) {
      // The last Esc may only have closed a list, or left a view that a person had scrolled.
      if (this.own) this.pressEscape();
      return null;
    }
    if (!this.own && view.dialog && stage.tui.dialogs.login?.test(view.dialog.text)) {
      this.progress = follower.progress;
      return stoppedAt(blockedOn("login", view.dialog.text));
    }
    const refusal = !this.own && view.draft === null && stage.tui.refusalOn?.(view.screen, stage.launch);
    if (refusal) return refusal;
    await this.dialogs.see(view.dialog);
    const hopeless = this.own && follower.reader?.checkScreen?.(view.screen);
    if (hopeless) this.stop(hopeless);
    else if (attentiveNow() > this.idleSince + stage.startTimeoutMs && !this.dialogs.isOpen) {
      return hungStart(basename(stage.launch.command[0] ?? ""), stage.startTimeoutMs, view.screen);
    } else if (view.draft !== null) return this.type(view.screen, view.draft);
    return null;
  }

  /** Null if the host lets down a turn that is under way, whose end the hooks will tell without it. */
  private async lookAtScreen(): Promise<View | null> {
    const view = await this.keyboard.look().catch((thrown: unknown) => {
      if (!this.own || toFailure(thrown).code !== "host_unavailable") throw thrown;
      this.pace.restLong();
      return null;
    });
    this.blind = view === null;
    return view;
  }

  private async type(screen: string, draft: string): Promise<Ending | null> {
    const { follower, outbox, stage } = this;
    const { session } = stage.launch;
    if (stage.tui.announcesSession && follower.session === null) return null;
    if (!this.ready && !this.own) {
      const open = stage.tui.sessionOn?.(screen) ?? follower.session?.id;
      if (session.mode === "resume" && open && open !== session.id) return strayedSession(session.id, open);
      this.becomeReady();
      this.pace.rest();
    } else if (outbox.isStuckIn(draft, stage.tui.collapsedPaste)) await this.keyboard.press("enter");
    else if (outbox.next) {
      const { text } = outbox.next;
      outbox.takeOff();
      if (!(await this.keyboard.submit(text, draft))) outbox.putBack();
      this.pace.rest();
    }
    return null;
  }

  private onPrompt(text: string): TurnReader {
    const message = this.outbox.acknowledge(text);
    const { ownPrompt } = this.stage.tui;
    if (!message && !(ownPrompt && text.startsWith(ownPrompt))) this.pane.markTypedTo();
    const first = !this.own && (message !== null || this.stage.observing);
    this.own ||= first;
    if (first && this.follower.session) this.emit({ type: "session", ...this.follower.session });
    if (first || message) this.emit({ type: "delivered", messageId: message?.id ?? "" });
    if (first) this.becomeReady();
    if (this.own && this.stopping) this.pressEscape();
    return (
      this.follower.reader ??
      this.stage.tui.follow(this.stage.launch, {
        byPerson: message === null,
        folder: this.pane.folder.root,
        emit: (event) => this.own && this.onReaderEvent(event),
        say: (words) => this.outbox.add({ id: randomUUID(), text: words, raw: false }),
      })
    );
  }

  private onReaderEvent(event: SessionEvent): void {
    // The screen is read often enough for as long as it shows progress.
    if (event.type === "alive") this.pace.rest();
    if (event.type === "blocked" || event.type === "unblocked") this.holding = event.type === "blocked";
    this.report(event);
  }

  private report(event: SessionEvent): void {
    this.emit(event);
    if (event.type === "blocked") this.chores.push(() => this.notify(event.blocked));
  }

  /** Keeps the TUI from prompting itself, as it would when a background command ends or is stopped. */
  private mute(): void {
    const { ownPrompt } = this.stage.tui;
    if (ownPrompt && !this.over) writePrivateFile(this.pane.folder.muted, `"prompt":"${ownPrompt}\n`);
  }

  private becomeReady(): void {
    if (!this.ready) this.emit({ type: "ready" });
    this.ready = true;
  }

  /** Only while the TUI is at work: to an idle one, Esc opens a dialog. */
  private pressEscape(): void {
    this.chores.push(async () => {
      const { reader } = this.follower;
      if (reader?.outcome()) return;
      reader?.expectInterruption?.();
      // A TUI that only awaits its background commands has nothing to drop.
      if (reader?.outcome()) return this.wake();
      await this.keyboard.press("escape");
      this.pace.rest();
    });
    this.wake();
  }

  private notify({ kind, message }: Blocked): Promise<void> {
    return this.pane.driver.notify(`${this.stage.label} is blocked (${kind})`, message).catch(() => {});
  }

  private isGone(): boolean {
    const { pid } = this.follower;
    if (this.pane.ref === null) return true;
    if (pid === null || performance.now() < this.checkedAt + CHECK_MS / 2) return false;
    this.checkedAt = performance.now();
    return !this.pane.isRunning(pid);
  }

  /** In a turn the screen shows the conversation. Before one it may show why the TUI gave up. */
  private async exited(): Promise<Ending> {
    const view = this.own ? null : await this.keyboard.look().catch(() => null);
    return endingOfExit(this.stage.tui, this.pane.folder, this.follower.exitCode, view?.screen ?? "");
  }
}
