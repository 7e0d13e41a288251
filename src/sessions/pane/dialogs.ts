import { isDeepStrictEqual } from "node:util";
import type { Answer, SessionEvent } from "../../contract/session.js";
import type { Keyboard } from "./keyboard.js";
import { blockedOnDialog, type Dialog } from "./screen.js";
import type { TurnSettings } from "./session.js";

/**
 * Handles the dialogs that only the screen shows, since no hook reports them. orcr answers those that it knows, such
 * as whether to trust the project, which `Launch.loadsProject` has already decided. Any other blocks the turn.
 */
export class Dialogs {
  /** A dialog is `open`, and blocks the turn, once two looks in a row show it. Until then it may be half drawn. */
  private state: { is: "none" } | { is: "seen" | "open"; options: string[] } = { is: "none" };

  constructor(
    private readonly settings: TurnSettings,
    private readonly keyboard: Keyboard,
    private readonly emit: (event: SessionEvent) => void,
  ) {}

  get isOpen(): boolean {
    return this.state.is === "open";
  }

  /** Call with the dialog, or none, that each look at the screen finds. */
  async see(dialog: Dialog | null): Promise<void> {
    const steady = this.state.is !== "none" && isDeepStrictEqual(this.state.options, dialog?.options);
    if (this.isOpen && steady) return;
    if (this.isOpen) this.emit({ type: "unblocked" });
    this.state = dialog ? { is: "seen", options: dialog.options } : { is: "none" };
    if (!dialog || (await this.acceptKnown(dialog)) || !steady) return;
    this.state = { is: "open", options: dialog.options };
    this.emit({ type: "blocked", blocked: blockedOnDialog(dialog) });
  }

  /** An answer that names none of the options presses nothing, so the turn blocks again. */
  async answer(answer: Answer): Promise<void> {
    const options = this.state.is === "open" ? this.state.options : [];
    const [given = ""] = answer.kind === "question" ? Object.values(answer.answers).flat() : [];
    const label = options.includes(given) ? given : options[Number(given) - 1];
    this.state = { is: "none" };
    if (label !== undefined) await this.keyboard.choose((option) => option === label);
  }

  private async acceptKnown({ text, options }: Dialog): Promise<boolean> {
    const { trust, restricted, limit } = this.settings.tui.dialogs;
    const ofTrust = (this.settings.launch.loadsProject ? undefined : restricted) ?? trust;
    const known = [ofTrust, limit].find((one) => one?.screen.test(text));
    if (!known) return false;
    const accepts = (option: string): boolean => known.accept.test(option);
    return options.some(accepts) && this.keyboard.choose(accepts);
  }
}
