import { closeSync, openSync, readSync, statSync } from "node:fs";

const NEWLINE = 0x0a;
const CHUNK_BYTES = 2 ** 20;

/** A file that another process appends lines to, and that may not exist yet. Its offset is exact after each line. */
export class Tail {
  constructor(
    readonly path: string,
    public offset: number,
  ) {}

  size(): number {
    return statSync(this.path, { throwIfNoEntry: false })?.size ?? 0;
  }

  /** Yields the complete lines before `end` that have not been yielded yet. */
  *lines(end = this.size()): Generator<Buffer> {
    if (end <= this.offset) return;
    const file = openSync(this.path, "r");
    try {
      for (let length = CHUNK_BYTES; this.offset < end; ) {
        const left = end - this.offset;
        const buffer = Buffer.allocUnsafe(Math.min(length, left));
        let chunk = buffer.subarray(0, readSync(file, buffer, 0, buffer.length, this.offset));
        if (!chunk.includes(NEWLINE)) {
          if (length >= left) return;
          length *= 4;
        }
        for (let cut = chunk.indexOf(NEWLINE); cut !== -1; cut = chunk.indexOf(NEWLINE)) {
          const line = chunk.subarray(0, cut);
          chunk = chunk.subarray(cut + 1);
          this.offset += cut + 1;
          yield line;
        }
      }
    } finally {
      closeSync(file);
    }
  }
}
