import type { Blocked } from "../../contract/blocked.js";
import type { Answer, SessionEvent } from "../../contract/session.js";

/** A request that a provider holds its turn for. */
interface Hold<Key> {
  /** What the provider withdraws it by. */
  key: Key;
  blocked: Blocked;
  reply(answer: Answer): void;
}

/** Parallel tools and subagents can raise several requests at once. The caller is shown one at a time. */
export class HoldQueue<Key> {
  private holds: Hold<Key>[] = [];

  constructor(private readonly emit: (event: SessionEvent) => void) {}

  add(hold: Hold<Key>): void {
    if (this.holds.push(hold) === 1) this.showFirst();
  }

  answer(answer: Answer): void {
    this.holds.shift()?.reply(answer);
    this.showFirst();
  }

  /** The provider has stopped waiting for those with this key. */
  withdraw(key: Key): void {
    const shown = this.holds[0]?.key === key;
    this.holds = this.holds.filter((hold) => hold.key !== key);
    if (!shown) return;
    this.emit({ type: "unblocked" });
    this.showFirst();
  }

  /** Empties the queue without a word to the caller, since the turn is ending. */
  takeAll(): Key[] {
    return this.holds.splice(0).map((hold) => hold.key);
  }

  private showFirst(): void {
    if (this.holds[0]) this.emit({ type: "blocked", blocked: this.holds[0].blocked });
  }
}
