import type { SessionEvent, ToolUse } from "../../../contract/session.js";
import type { Launch } from "../../shared/session.js";
import type { RolloutEntry } from "../protocol/rollout.js";
import { classifyDenial } from "./denials.js";

/**
 * Emits `busy` while a tool or a hook is running in any of a turn's threads. It goes by the calls in the rollouts,
 * since the app server shows no script, and shows a command as open for as long as it runs in the background. It
 * also emits `denied` for each call whose output shows that it was refused.
 */
export class OpenCalls {
  usedTools = false;
  /** The thread of each open call. A subagent's has its id, and the agent's own null. */
  private readonly open = new Map<string, string | null>();
  private readonly uses = new Map<string, ToolUse>();

  constructor(
    private readonly launch: Launch,
    private readonly emit: (event: SessionEvent) => void,
  ) {}

  read(entry: RolloutEntry, subagent: string | null): void {
    if (entry.type === "call") {
      this.usedTools = true;
      this.uses.set(entry.id, { tool: entry.name, input: entry.input });
      // This call waits for a subagent's model, which can stall, so it doesn't count as a running tool.
      if (entry.name === "wait_agent") this.report();
      else this.begin(entry.id, subagent);
    } else if (entry.type === "output") {
      const use = this.uses.get(entry.id);
      this.uses.delete(entry.id);
      const outOfBounds = use ? classifyDenial(this.launch, use, entry.text) : null;
      if (use && outOfBounds !== null) this.emit({ type: "denied", outOfBounds, ...use });
      this.finish(entry.id);
    } else if (entry.type === "turn_end") {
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
