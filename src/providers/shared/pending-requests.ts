import type { Answer, Blocked, SessionEvent } from "../../contract/session.js";
import type { Launch } from "./session.js";

/** A question or a request for approval, on which a provider's turn is waiting. */
interface PendingRequest<Key> {
  /** Identifies the request if the provider withdraws it. */
  key: Key;
  blocked: Blocked;
  reply(answer: Answer): void;
}

/**
 * Parallel tools and subagents can raise several requests at once, and this queue shows the caller one at a time. Each
 * provider extends it with the code that reads its own requests.
 */
export class PendingRequests<Key> {
  private queue: PendingRequest<Key>[] = [];

  constructor(
    protected readonly launch: Launch,
    protected readonly emit: (event: SessionEvent) => void,
  ) {}

  answer(answer: Answer): void {
    this.queue.shift()?.reply(answer);
    this.showFirst();
  }

  /** Drops the requests with this key, because the provider has stopped waiting for them. */
  withdraw(key: Key): void {
    const shown = this.queue[0]?.key === key;
    this.queue = this.queue.filter((request) => request.key !== key);
    if (!shown) return;
    this.emit({ type: "unblocked" });
    this.showFirst();
  }

  protected enqueue(request: PendingRequest<Key>): void {
    if (this.queue.push(request) === 1) this.showFirst();
  }

  /** Empties the queue and emits nothing, for a turn that is ending. */
  protected takeAll(): Key[] {
    return this.queue.splice(0).map((request) => request.key);
  }

  private showFirst(): void {
    if (this.queue[0]) this.emit({ type: "blocked", blocked: this.queue[0].blocked });
  }
}
