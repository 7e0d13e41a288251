import type { Readable } from "node:stream";

const NEWLINE = 0x0a;
export const MAX_LINE_BYTES = 128 * 2 ** 20;

/**
 * Cuts bytes into lines. Unlike readline it splits on \n alone (JSON may contain U+2028), keeps back an unfinished
 * last line, and limits the memory that an endless line can take.
 */
export class LineSplitter {
  private pending: Buffer[] = [];
  private pendingBytes = 0;

  constructor(private readonly maxLineBytes = MAX_LINE_BYTES) {}

  /** Throws a RangeError on a line that is too long. */
  *split(chunk: Buffer): Generator<Buffer> {
    let start = 0;
    for (let end = chunk.indexOf(NEWLINE); end !== -1; end = chunk.indexOf(NEWLINE, start)) {
      const line = Buffer.concat([...this.pending, chunk.subarray(start, end)]);
      this.pending = [];
      this.pendingBytes = 0;
      start = end + 1;
      yield line;
    }
    this.pending.push(chunk.subarray(start));
    this.pendingBytes += chunk.length - start;
    if (this.pendingBytes > this.maxLineBytes) throw new RangeError(`a line is over ${this.maxLineBytes} bytes`);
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
      for (const line of splitter.split(chunk)) onLine(line.toString());
    } catch (thrown) {
      onError(thrown);
    }
  });
}
