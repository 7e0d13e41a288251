import type { Entry } from "./records.js";

/** Counts the prompts that Claude has taken and not yet given to the model. Its Stop hook doesn't wait for those. */
export class PromptQueue {
  /** How many prompts a hook has announced that the transcript doesn't show yet. */
  private unrecorded = 0;
  private queued = 0;
  /** Set from when a prompt leaves the queue until it is recorded. The previous turn's end is recorded in between. */
  private dequeued = false;

  get isEmpty(): boolean {
    return this.unrecorded === 0 && this.queued === 0 && !this.dequeued;
  }

  announce(): void {
    this.unrecorded += 1;
  }

  read(entry: Entry): void {
    if (entry.type === "user" && entry.promptSource) {
      if (entry.promptSource !== "queued") this.record();
      this.dequeued = false;
    } else if (entry.type === "queue-operation" && entry.operation === "enqueue") {
      this.record();
      this.queued += 1;
    } else if (entry.type === "queue-operation") {
      this.queued = Math.max(this.queued - 1, 0);
      this.dequeued ||= entry.operation === "dequeue";
    }
  }

  /** Counts a prompt as recorded. It may be one of Claude's notes to itself, which no hook announces. */
  record(): void {
    this.unrecorded = Math.max(this.unrecorded - 1, 0);
  }
}
