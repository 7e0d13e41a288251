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
