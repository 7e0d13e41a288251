import { createReadStream } from "node:fs";
import { parseJson } from "./json.js";

const NEWLINE = 0x0a;
const MAX_LINE_BYTES = 128 * 2 ** 20;

/**
 * Cuts bytes into lines. Unlike readline it splits on \n alone (JSON may hold U+2028), holds back an unfinished
 * last line, and bounds the memory that a program which never ends its line can take.
 */
export class LineSplitter {
  private pending: Buffer[] = [];
  private pendingBytes = 0;

  /** Throws a RangeError on a line over `MAX_LINE_BYTES`. */
  *split(chunk: Buffer): Generator<string> {
    let start = 0;
    for (let end = chunk.indexOf(NEWLINE); end !== -1; end = chunk.indexOf(NEWLINE, start)) {
      const line = Buffer.concat([...this.pending, chunk.subarray(start, end)]).toString();
      this.pending = [];
      this.pendingBytes = 0;
      start = end + 1;
      yield line;
    }
    this.pending.push(chunk.subarray(start));
    this.pendingBytes += chunk.length - start;
    if (this.pendingBytes > MAX_LINE_BYTES) throw new RangeError(`a line is over ${MAX_LINE_BYTES} bytes`);
  }
}

/** A file of JSON lines that may still be growing. */
export class JsonLinesFile {
  private readonly splitter = new LineSplitter();

  constructor(
    readonly path: string,
    private offset = 0,
  ) {}

  /** Streams the complete records that no earlier call has yielded, skipping lines that are not JSON. */
  async *read(): AsyncGenerator<unknown> {
    const chunks: AsyncIterable<Buffer> = createReadStream(this.path, { start: this.offset });
    for await (const chunk of chunks) {
      this.offset += chunk.length;
      for (const line of this.splitter.split(chunk)) {
        const record = parseJson(line);
        if (record !== undefined) yield record;
      }
    }
  }
}
