import type { Answer, SessionEvent } from "../../contract/session.js";
import type { Launch } from "../../providers/shared/session.js";
import type { Tui } from "../../providers/shared/tui.js";
import { blockedOnDialog, type Dialog } from "./dialog.js";
import type { Keyboard } from "./keyboard.js";

/** The dialogs that no hook announces. The launch has settled what loads from the project, so orcr answers those about trust. */
export class Dialogs {
  /** The one that the turn is blocked on. */
  private open: Dialog | null = null;
  private lastSeen: string | null = null;

  constructor(
    private readonly stage: { tui: Tui; launch: Launch },
    private readonly keyboard: Keyboard,
    private readonly emit: (event: SessionEvent) => void,
  ) {}

  get isOpen(): boolean {
    return this.open !== null;
  }

  /** Takes what the screen shows now. */
  async see(dialog: Dialog | null): Promise<void> {
    const seen = dialog && [...dialog.options, ""].join("\n");
    // One that is seen only once was half drawn, or on its way out.
    const steady = seen === this.lastSeen;
    this.lastSeen = seen;
    if (this.open && !steady) {
      this.open = null;
      this.emit({ type: "unblocked" });
    }
    if (!dialog || this.open || (await this.acceptKnown(dialog)) || !steady) return;
    this.open = dialog;
    this.emit({ type: "blocked", blocked: blockedOnDialog(dialog) });
  }

  /** An answer that names none of the options presses nothing, so the turn blocks again. */
  async answer(answer: Answer): Promise<void> {
    const options = this.open?.options ?? [];
    const [given = ""] = answer.kind === "question" ? Object.values(answer.answers).flat() : [];
    const label = options.includes(given) ? given : options[Number(given) - 1];
    this.open = null;
    this.lastSeen = null;
    if (label !== undefined) await this.keyboard.choose((option) => option === label);
  }

  private async acceptKnown({ text, options }: Dialog): Promise<boolean> {
    const { trust, restricted, limit } = this.stage.tui.dialogs;
    const ofTrust = (this.stage.launch.loadsProject ? undefined : restricted) ?? trust;
    const known = [ofTrust, limit].find((one) => one?.screen.test(text));
    if (!known) return false;
    const accepts = (option: string): boolean => known.accept.test(option);
    return options.some(accepts) && this.keyboard.choose(accepts);
  }
}
