import type { Item } from "../protocol/notifications.js";

/** Which threads are in a turn: the agent's own, and its subagents'. */
export class Turns {
  /** By thread: the running turn's id, or null once it is over. */
  private readonly turns = new Map<string, string | null>();
  /** Subagents whose first turn has yet to be announced, which can be after their parent's has ended. */
  private readonly spawning = new Set<string>();

  set(threadId: string, turnId: string | null): void {
    this.turns.set(threadId, turnId);
    this.spawning.delete(threadId);
  }

  noteSubagent({ kind, agentThreadId }: Extract<Item, { type: "subAgentActivity" }>): void {
    if (kind === "started" && !this.turns.has(agentThreadId)) this.spawning.add(agentThreadId);
  }

  runningIn(threadId: string): string | null {
    return this.turns.get(threadId) ?? null;
  }

  anyRunning(): boolean {
    return this.spawning.size > 0 || [...this.turns.values()].some((turnId) => turnId !== null);
  }
}
