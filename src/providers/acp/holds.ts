import type { Answer, SessionEvent } from "../../contract/session.js";
import { HoldQueue } from "../shared/pending-requests.js";
import type { Decision, Reply } from "./adapter.js";
import { CANCELLED } from "./approvals.js";

/** The agent's requests that wait for the caller. */
export class Holds {
  private readonly queue: HoldQueue<(reply: Reply) => void>;
  private cancelled = false;

  constructor(emit: (event: SessionEvent) => void) {
    this.queue = new HoldQueue(emit);
  }

  /** Resolves to the reply for the agent. `withdrawn` aborts if the agent takes the request back. */
  settle(decision: Decision, withdrawn: AbortSignal): Promise<Reply> {
    if (this.cancelled) return Promise.resolve({ response: CANCELLED });
    if (!("blocked" in decision)) return Promise.resolve(decision);
    return new Promise((resolve) => {
      this.queue.add({ key: resolve, blocked: decision.blocked, reply: (answer) => resolve(decision.replyTo(answer)) });
      withdrawn.addEventListener("abort", () => {
        resolve({ response: CANCELLED });
        this.queue.withdraw(resolve);
      });
    });
  }

  answer(answer: Answer): void {
    this.queue.answer(answer);
  }

  /** The protocol wants every request of a cancelled turn answered as cancelled, later ones too. */
  cancel(): void {
    this.cancelled = true;
    for (const resolve of this.queue.takeAll()) resolve({ response: CANCELLED });
  }
}
