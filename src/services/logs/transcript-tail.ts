import type { TranscriptMessage } from "../../contract/transcript.js";

const MAX_CHARS = 32 * 2 ** 20;

/** The newest messages of a transcript, in memory that doesn't grow with it. The last one is kept, however long. */
export class TranscriptTail {
  /** How many were dropped, which is also the index of the oldest that is kept. */
  omitted = 0;
  private readonly kept = new Map<number, { message: TranscriptMessage; chars: number }>();
  private chars = 0;

  constructor(private readonly most = Number.POSITIVE_INFINITY) {}

  add(message: TranscriptMessage): void {
    const chars = JSON.stringify(message).length;
    this.kept.set(this.omitted + this.kept.size, { message, chars });
    this.chars += chars;
    while (this.kept.size > this.most || (this.chars > MAX_CHARS && this.kept.size > 1)) {
      this.chars -= this.kept.get(this.omitted)?.chars ?? 0;
      this.kept.delete(this.omitted++);
    }
  }

  messages(): TranscriptMessage[] {
    return [...this.kept.values()].map(({ message }) => message);
  }
}
