import type { Answer, SessionEvent } from "../session.js";
import type { Decision, Hold, Reply } from "./adapter.js";
import { CANCELLED } from "./approvals.js";

interface Waiting {
  hold: Hold;
  resolve(reply: Reply): void;
}

/** The agent's requests that wait for the caller, who is shown one at a time. */
export class Holds {
  private waiting: Waiting[] = [];
  private cancelled = false;

  constructor(private readonly emit: (event: SessionEvent) => void) {}

  /** Resolves to the reply for the agent. `withdrawn` aborts if the agent takes the request back. */
  settle(decision: Decision, withdrawn: AbortSignal): Promise<Reply> {
    if (this.cancelled) return Promise.resolve({ response: CANCELLED });
    if (!("blocked" in decision)) return Promise.resolve(decision);
    return new Promise((resolve) => {
      const entry = { hold: decision, resolve };
      if (this.waiting.push(entry) === 1) this.showFirst();
      withdrawn.addEventListener("abort", () => this.withdraw(entry));
    });
  }

  answer(answer: Answer): void {
    const first = this.waiting.shift();
    first?.resolve(first.hold.replyTo(answer));
    this.showFirst();
  }

  /** The protocol wants every request of a cancelled turn answered as cancelled, later ones too. */
  cancel(): void {
    this.cancelled = true;
    for (const { resolve } of this.waiting.splice(0)) resolve({ response: CANCELLED });
  }

  private withdraw(entry: Waiting): void {
    const shown = this.waiting[0] === entry;
    this.waiting = this.waiting.filter((other) => other !== entry);
    entry.resolve({ response: CANCELLED });
    if (!shown) return;
    this.emit({ type: "unblocked" });
    this.showFirst();
  }

  private showFirst(): void {
    if (this.waiting[0]) this.emit({ type: "blocked", blocked: this.waiting[0].hold.blocked });
  }
}
