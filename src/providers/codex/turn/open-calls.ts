import type { SessionEvent } from "../../../contract/session.js";
import type { RolloutEntry } from "../protocol/rollout.js";

/**
 * Tells whether a tool or a hook is at work in any of a turn's threads. It goes by the rollouts' calls, since the app
 * server shows no script, and shows a command for as long as that runs on in the background.
 */
export class Work {
  usedTools = false;
  /** The thread of each open call. A subagent's has its id, and the agent's own null. */
  private readonly open = new Map<string, string | null>();

  constructor(private readonly emit: (event: SessionEvent) => void) {}

  read(entry: RolloutEntry, subagent: string | null): void {
    if (entry.type === "call") {
      this.usedTools = true;
      // To wait for a subagent is to wait for its model.
      if (entry.name === "wait_agent") this.report();
      else this.begin(entry.id, subagent);
    } else if (entry.type === "output") this.finish(entry.id);
    else if (entry.type === "turn_end") {
      for (const [id, thread] of this.open) if (thread === subagent) this.finish(id);
    }
  }

  begin(id: string, thread: string | null): void {
    this.open.set(id, thread);
    this.report();
  }

  finish(id: string): void {
    this.open.delete(id);
    this.report();
  }

  private report(): void {
    this.emit({ type: "busy", busy: this.open.size > 0 });
  }
}
