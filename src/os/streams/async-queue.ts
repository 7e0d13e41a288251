/** A queue with one reader, which iterates until the queue is closed. */
export class AsyncQueue<Item> implements AsyncIterable<Item> {
  private items: Item[] = [];
  private closed = false;
  private wake: (() => void) | null = null;

  /** Does nothing once the queue is closed. */
  push(item: Item): void {
    if (this.closed) return;
    this.items.push(item);
    this.wake?.();
  }

  /** The reader still gets what was pushed before. */
  close(): void {
    this.closed = true;
    this.wake?.();
  }

  async *[Symbol.asyncIterator](): AsyncIterator<Item> {
    while (this.items.length > 0 || !this.closed) {
      if (this.items.length > 0) yield* this.items.splice(0);
      else
        await new Promise<void>((resolve) => {
          this.wake = resolve;
        });
    }
  }
}
