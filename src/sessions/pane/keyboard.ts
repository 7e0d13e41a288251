import { setTimeout as sleep } from "node:timers/promises";
import type { PaneDriver, PaneRef } from "../../hosts/shared/driver.js";
import { attentiveNow, backOff } from "../../os/time.js";
import type { Tui } from "../../providers/shared/tui.js";
import { type Dialog, readDialog } from "./dialog.js";
import { CONTROL_CHARACTERS } from "./prompt-limits.js";

/** How long a TUI gets to show what a key did. */
const REDRAW_MS = 3000;
/** A dialog that has just opened may be drawn anew, with its default selected again, and nothing says when it is done. */
const STEADY_MS = 500;
const MAX_CLEARINGS = 50;

export interface View {
  screen: string;
  /** Null unless there is a prompt box. */
  draft: string | null;
  dialog: Dialog | null;
}

/** Does in a pane what a person would, and like one looks before pressing Enter. */
export class Keyboard {
  constructor(
    private readonly driver: PaneDriver,
    private readonly pane: PaneRef,
    private readonly tui: Tui,
  ) {}

  async look(): Promise<View> {
    const screen = await this.driver.read(this.pane);
    const draft = this.tui.draftOn(screen);
    return { screen, draft, dialog: draft === null ? readDialog(screen) : null };
  }

  /** Replaces the draft, and submits. False, with nothing pasted, if the box could not be emptied. */
  async submit(text: string, draft: string): Promise<boolean> {
    // The screen may be behind a person's typing.
    if (draft === "") await this.driver.press(this.pane, this.tui.blindClearingKeys ?? this.tui.clearingKeys);
    else if (!(await this.clear(draft))) return false;
    const plain = text.replace(/\r\n?/g, "\n").replace(new RegExp(CONTROL_CHARACTERS, "g"), "");
    await this.driver.paste(this.pane, this.tui.asText(plain), ["enter"]);
    return true;
  }

  press(key: "enter" | "escape"): Promise<void> {
    return this.driver.press(this.pane, [key]);
  }

  /** Moves to the option, and confirms only once the screen shows that it stays selected. False if it is still offered. */
  async choose(wanted: (option: string) => boolean): Promise<boolean> {
    const isOffered = (view: View): boolean => view.dialog?.options.some(wanted) ?? false;
    let { dialog } = await this.until(isOffered);
    for (let step = 0; dialog?.options.some(wanted); step++) {
      const { options, selected, text } = dialog;
      if (step > 2 * options.length + 2) return false;
      const target = options.findIndex(wanted);
      const moved = (view: View): boolean => view.dialog?.selected !== selected;
      if (target !== selected) await this.driver.press(this.pane, [target < selected ? "up" : "down"]);
      // The first move may be undone before it is ever seen.
      ({ dialog } = await this.until(moved, target === selected || step === 0 ? STEADY_MS : REDRAW_MS));
      if (target !== selected || dialog?.options[dialog.selected] !== options[target]) continue;
      await this.press("enter");
      // The text may change before the key is read, as when a logo blinks, so the wait is for the option to go.
      ({ dialog } = await this.until((view) => !isOffered(view)));
      // The next dialog may have the same options, and must not get this answer.
      if (dialog?.text !== text) break;
    }
    return true;
  }

  private async clear(draft: string): Promise<boolean> {
    for (let round = 0, before = draft; round < MAX_CLEARINGS; round++) {
      await this.driver.press(this.pane, this.tui.clearingKeys);
      const { draft: left } = await this.until((view) => view.draft !== before);
      if (left === null) return false;
      // What no key deletes is the box's own placeholder.
      if (left === "" || left === before) return true;
      before = left;
    }
    return false;
  }

  /** A terminal doesn't say when it has been drawn, so this looks, less and less often. Gives the last view. */
  private async until(done: (view: View) => boolean, ms = REDRAW_MS): Promise<View> {
    const deadline = attentiveNow() + ms;
    const pause = backOff(5, 250);
    for (;;) {
      const view = await this.look();
      if (done(view) || attentiveNow() > deadline) return view;
      await sleep(pause());
    }
  }
}
