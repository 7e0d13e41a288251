import { setTimeout as sleep } from "node:timers/promises";
import type { PaneKey } from "../../contract/pane-key.js";
import type { PaneDriver, PaneRef } from "../../hosts/shared/driver.js";
import { activeNow, backOff } from "../../os/time.js";
import type { Tui } from "../../providers/shared/tui.js";
import { CONTROL_CHARACTERS } from "./prompt-limits.js";
import { type Dialog, readDialog } from "./screen.js";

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

/** Types to a TUI as a person would, and checks the screen before it confirms a choice. */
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
    // A box that looks empty is cleared too, since the screen may not yet show what a person has just typed.
    if (draft === "") await this.press(...(this.tui.blindClearingKeys ?? this.tui.clearingKeys));
    else if (!(await this.clear(draft))) return false;
    const plain = text.replace(/\r\n?/g, "\n").replace(new RegExp(CONTROL_CHARACTERS, "g"), "");
    await this.driver.type(this.pane, { text: this.tui.asText(plain), keys: ["enter"] });
    return true;
  }

  press(...keys: PaneKey[]): Promise<void> {
    return this.driver.type(this.pane, { keys });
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
      if (target !== selected) await this.press(target < selected ? "up" : "down");
      // A redraw may undo the first move before any look shows it, so that one gets the shorter wait.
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
      await this.press(...this.tui.clearingKeys);
      const { draft: left } = await this.until((view) => view.draft !== before);
      if (left === null) return false;
      // Text that the keys don't change is the box's placeholder.
      if (left === "" || left === before) return true;
      before = left;
    }
    return false;
  }

  /** Polls the screen until `done` or the time is up, since a terminal doesn't say when it has changed. Gives the last view. */
  private async until(done: (view: View) => boolean, ms = REDRAW_MS): Promise<View> {
    const deadline = activeNow() + ms;
    const pause = backOff(5, 250);
    for (;;) {
      const view = await this.look();
      if (done(view) || activeNow() > deadline) return view;
      await sleep(pause());
    }
  }
}
