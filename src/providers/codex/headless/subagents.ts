import type { Item } from "../protocol/notifications.js";

/** Which threads are in a turn: the agent's own, and its subagents'. */
export class RunningTurns {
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

/**
 * Whether the model has seen what its subagents ended with. Codex hands a result over only with the next request, and
 * makes none for it: after a final answer it keeps the result for another turn.
 */
export class SubagentResults {
  /** How many more responses it takes until one is to a request that had them all. */
  private responsesDue = 0;

  get areSeen(): boolean {
    return this.responsesDue === 0;
  }

  /** Call when a result arrives. The request that is under way was made without it, so it takes two responses. */
  arrive(): void {
    this.responsesDue = 2;
  }

  /** A turn without a message starts with the results. In any other they come after the first response. */
  noteTurn({ hasMessage }: { hasMessage: boolean }): void {
    this.responsesDue = hasMessage && !this.areSeen ? 2 : 0;
  }

  noteResponse(): void {
    this.responsesDue = Math.max(this.responsesDue - 1, 0);
  }
}
