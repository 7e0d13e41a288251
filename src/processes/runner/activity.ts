import type { SessionEvent } from "../../contract/session.js";

/** A provider that retries a request which hangs says so for as long as it likes. */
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

  /** From when the newest command was first awaited, so that one which keeps waking the model gains no time by that. */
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
