import type { Entry } from "./records.js";

/** Counts the prompts that Claude has taken and not yet given to the model. Its Stop hook doesn't wait for those. */
export class Backlog {
  /** A hook has announced them, and the transcript has yet to. */
  private unrecorded = 0;
  private queued = 0;
  /** The queue is read before the last turn's end is recorded, and the prompt recorded after that. */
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

  /** One has shown in the transcript. Claude also queues notes to itself, which no hook has announced. */
  record(): void {
    this.unrecorded = Math.max(this.unrecorded - 1, 0);
  }
}
