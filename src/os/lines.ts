import type { Readable } from "node:stream";
import { LIMITS } from "../contract/limits.js";

export const NEWLINE = 0x0a;

/** Throws a RangeError if a line has more bytes than orcr reads. */
export function requireShortLine(bytes: number): void {
  if (bytes > LIMITS.line_bytes) throw new RangeError(`a line is over ${LIMITS.line_bytes} bytes`);
}

/**
 * Cuts bytes into lines. Unlike readline it splits on \n alone (JSON may contain U+2028), keeps back an unfinished
 * last line, and limits the memory that an endless line can take.
 */
export class LineSplitter {
  /** It grows in place and is freed at once, where a list of chunks would hold two copies until the next collection. */
  private pending: ArrayBuffer | undefined;

  /** Throws a RangeError on a line that is too long. */
  *split(chunk: Buffer): Generator<string> {
    let start = 0;
    for (let end = chunk.indexOf(NEWLINE); end !== -1; end = chunk.indexOf(NEWLINE, start)) {
      const last = chunk.subarray(start, end);
      const line = (this.pending?.byteLength ? this.keep(last) : last).toString();
      this.pending?.resize(0);
      start = end + 1;
      yield line;
    }
    if (start < chunk.length) this.keep(chunk.subarray(start));
  }

  /** Adds to the unfinished line, and gives all of it. */
  private keep(bytes: Buffer): Buffer {
    this.pending ??= new ArrayBuffer(0, { maxByteLength: LIMITS.line_bytes });
    const kept = this.pending.byteLength;
    requireShortLine(kept + bytes.length);
    this.pending.resize(kept + bytes.length);
    const line = Buffer.from(this.pending, 0, this.pending.byteLength);
    line.set(bytes, kept);
    return line;
  }
}

/** Calls back with each line as it comes. If one is too long or `onLine` throws, it destroys the stream by default. */
export function onLines(
  stream: Readable,
  onLine: (line: string) => void,
  onError: (thrown: unknown) => void = () => stream.destroy(),
): void {
  const splitter = new LineSplitter();
  stream.on("data", (chunk: Buffer) => {
    try {
      for (const line of splitter.split(chunk)) onLine(line);
    } catch (thrown) {
      onError(thrown);
    }
  });
}
