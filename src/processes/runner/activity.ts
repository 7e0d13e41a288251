import type { SessionEvent } from "../../contract/session.js";

/** These don't reset the stall clock, since a provider can keep sending them while its request hangs. */
const NO_SIGN_OF_LIFE: SessionEvent["type"][] = ["notice", "usage", "memo"];

/** Tells from a session's events what its turn is waiting for, and since when. */
export class ActivityMonitor {
  private readonly running = new Set<string>();
  private busy: boolean | null = null;
  private aliveAt = Date.now();
  private awaiting = false;
  private firstAwaitedAt: number | null = null;

  /** Null while a tool or a background command is the reason for the silence. */
  get silentSince(): number | null {
    return (this.busy ?? this.running.size > 0) || this.awaiting ? null : this.aliveAt;
  }

  /** When the wait for the newest background command began. One that keeps waking the model doesn't restart it. */
  get awaitingSince(): number | null {
    return this.awaiting ? this.firstAwaitedAt : null;
  }

  see(event: SessionEvent): void {
    if (!NO_SIGN_OF_LIFE.includes(event.type)) this.restart();
    if (event.type === "tool_call") this.running.add(event.id);
    else if (event.type === "tool_result") this.running.delete(event.id);
    else if (event.type === "busy") this.busy = event.busy;
    else if (event.type === "awaiting") {
      this.awaiting = event.commands.length > 0;
      if (event.fresh) this.firstAwaitedAt = Date.now();
    }
  }

  /** For a silence that was not the provider's doing. */
  restart(): void {
    this.aliveAt = Date.now();
  }

  stopAwaiting(): void {
    this.awaiting = false;
    this.restart();
  }
}
