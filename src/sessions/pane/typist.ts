import { toFailure } from "../../contract/errors.js";
import { type Answer, type Blocked, blockedOn, type SessionEvent } from "../../contract/session.js";
import { activeNow } from "../../os/time.js";
import { stoppedAt } from "../../providers/shared/endings.js";
import { Dialogs } from "./dialogs.js";
import { startTimedOut, wrongSession } from "./endings.js";
import { Keyboard, type View } from "./keyboard.js";
import type { PaneTurn, TurnResult } from "./turn.js";

/** Makes a turn's calls to the host, one at a time: reads the screen, answers dialogs, types messages, presses Esc. */
export class Typist {
  readonly keyboard: Keyboard;
  private readonly dialogs: Dialogs;
  /** Calls that were asked for from outside `act`, which makes them in order. */
  private readonly queue: (() => Promise<unknown>)[] = [];
  /** Since when the TUI has had nothing to do but take a prompt. The start timeout counts from this. */
  private idleSince = activeNow();

  constructor(private readonly turn: PaneTurn) {
    this.keyboard = new Keyboard(turn.pane.driver, turn.pane.ref ?? { terminal: "" }, turn.settings.tui);
    this.dialogs = new Dialogs(turn.settings, this.keyboard, (event) => this.report(event));
  }

  /** Does what is due. Gives a result if the screen shows that the turn can't go on. */
  async act(): Promise<TurnResult | null> {
    const { logs, outbox, state, polls } = this.turn;
    for (const call of this.queue.splice(0)) await call();
    if (state.phase === "blocked" || (logs.reader && !state.hasBegun)) {
      polls.reset("slow");
      return null;
    }
    const hasMessage = outbox.next !== undefined && state.goal.to === "finish";
    const view = polls.isDue(hasMessage) && (await this.look());
    if (!view) return null;
    polls.slowDown({ eager: !state.hasBegun || hasMessage || this.dialogs.isOpen });
    // A hook that ran meanwhile may explain what is on the screen, so the next round starts from what it said.
    if (logs.catchUp()) this.turn.waker.wake();
    else if (state.goal.to === "finish") return this.respondTo(view);
    // The last Esc may only have closed a list, or left a view that a person had scrolled.
    else if (state.hasBegun) this.pressEscape();
    return null;
  }

  /** False if no dialog is open, so that the answer is for the provider's pending request. */
  answerDialog(answer: Answer): boolean {
    if (this.dialogs.isOpen) this.queue.push(() => this.dialogs.answer(answer));
    return this.dialogs.isOpen;
  }

  /** Presses it only if the TUI is still working: in an idle one, Esc opens a dialog. */
  pressEscape(): void {
    const { logs, polls, waker } = this.turn;
    this.queue.push(async () => {
      if (logs.reader?.outcome()) return;
      logs.reader?.expectInterruption?.();
      // That alone ends a turn that was only waiting for its background commands.
      if (logs.reader?.outcome()) return waker.wake();
      await this.keyboard.press(...(logs.reader?.keysBeforeEscape ?? []), "escape");
      polls.reset("slow");
    });
    waker.wake();
  }

  updateIdleTime({ working }: { working: boolean }): void {
    if (working || this.dialogs.isOpen) this.idleSince = activeNow();
  }

  /** Emits the event. If it blocks the turn, the host also notifies whoever is watching. */
  report(event: SessionEvent): void {
    this.turn.emit(event);
    if (event.type === "blocked") this.queue.push(() => this.notify(event.blocked));
  }

  async notify({ kind, message }: Blocked): Promise<void> {
    const { pane, settings } = this.turn;
    await pane.driver.notify?.(`${settings.label} is blocked (${kind})`, settings.redact(message)).catch(() => {});
  }

  /** Null if the host fails after the turn has begun. That is no error, since the hooks will still show its end. */
  private async look(): Promise<View | null> {
    const view = await this.keyboard.look().catch((thrown: unknown) => {
      if (!this.turn.state.hasBegun || toFailure(thrown).code !== "host_unavailable") throw thrown;
      this.turn.polls.reset("slowest");
      return null;
    });
    this.turn.state.move(view ? "host_answered" : "host_failed");
    return view;
  }

  private async respondTo({ screen, draft, dialog }: View): Promise<TurnResult | null> {
    const { logs, state, settings } = this.turn;
    const { tui, launch, startTimeoutMs } = settings;
    if (!state.hasBegun && dialog && tui.dialogs.login?.test(dialog.text)) {
      return { ending: stoppedAt(blockedOn("login", dialog.text)), progress: logs.progress };
    }
    const refusal = !state.hasBegun && draft === null && tui.refusalOn?.(screen, launch);
    if (refusal) return { ending: refusal };
    await this.dialogs.see(dialog);
    const stuck = state.hasBegun && logs.reader?.checkScreen?.(screen);
    if (stuck) this.turn.stop(stuck);
    else if (activeNow() > this.idleSince + startTimeoutMs && !this.dialogs.isOpen) {
      return { ending: startTimedOut(settings, screen) };
    } else if (draft !== null && (logs.session || !tui.announcesSession)) return this.usePromptBox(screen, draft);
    return null;
  }

  private async usePromptBox(screen: string, draft: string): Promise<TurnResult | null> {
    const { logs, outbox, state, polls } = this.turn;
    const { tui, launch } = this.turn.settings;
    if (state.phase === "starting") {
      const [wanted, open] = [launch.session, tui.sessionOn?.(screen) ?? logs.session?.id];
      if (wanted.mode === "resume" && open && open !== wanted.id) return { ending: wrongSession(wanted.id, open) };
      state.move("prompt_box");
      polls.reset("slow");
    } else if (outbox.isStuckIn(draft, tui.collapsedPaste)) await this.keyboard.press("enter");
    else if (outbox.next) {
      await outbox.typeNext((text) => this.keyboard.submit(text, draft));
      polls.reset("slow");
    }
    return null;
  }
}
