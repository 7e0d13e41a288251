import { closeSync, fstatSync, openSync, readSync, statSync } from "node:fs";
import { setImmediate } from "node:timers/promises";
import { systemCode } from "../../contract/errors.js";
import { parseJson } from "../json/json.js";
import { NEWLINE, requireShortLine } from "../lines.js";

const CHUNK_BYTES = 2 ** 20;

/** Reads what is new in a file that another process appends to, and that may not exist yet. */
export class Tail implements Disposable {
  constructor(
    readonly path: string,
    public offset = 0,
    private readonly fd?: number,
  ) {}

  /** One that stays with its file when that is renamed or deleted, until it is disposed of. Null if there is no file. */
  static open(path: string): Tail | null {
    try {
      return new Tail(path, 0, openSync(path, "r"));
    } catch (thrown) {
      if (systemCode(thrown) === "ENOENT") return null;
      throw thrown;
    }
  }

  size(): number {
    return (this.fd === undefined ? statSync(this.path, { throwIfNoEntry: false }) : fstatSync(this.fd))?.size ?? 0;
  }

  /** Whether the file that `open` found now has this path. */
  isAt(path: string): boolean {
    return this.fd !== undefined && statSync(path, { throwIfNoEntry: false })?.ino === fstatSync(this.fd).ino;
  }

  /** Yields the bytes from `start` to `end`, and leaves the offset alone. */
  *chunks(start: number, end: number, chunkBytes = CHUNK_BYTES): Generator<Buffer> {
    if (end <= Math.max(start, 0)) return;
    const fd = this.fd ?? openSync(this.path, "r");
    try {
      for (let at = Math.max(start, 0); at < end; at += chunkBytes) {
        const buffer = Buffer.allocUnsafe(Math.min(chunkBytes, end - at));
        yield buffer.subarray(0, readSync(fd, buffer, 0, buffer.length, at));
      }
    } finally {
      if (fd !== this.fd) closeSync(fd);
    }
  }

  read(start: number, end: number): Buffer {
    const [bytes = Buffer.alloc(0)] = this.chunks(start, end, Number.POSITIVE_INFINITY);
    return bytes;
  }

  /** Yields the complete lines from the offset to `end`, and moves the offset past each. `check` may refuse a length. */
  *lines(end = this.size(), check?: (bytes: number) => void): Generator<Buffer> {
    let [lineAt, chunkAt] = [this.offset, this.offset];
    for (const chunk of this.chunks(lineAt, end)) {
      for (let at = chunk.indexOf(NEWLINE); at !== -1; at = chunk.indexOf(NEWLINE, at + 1)) {
        // A line that began in an earlier chunk is read again, which saves keeping its parts and joining them.
        const line = lineAt < chunkAt ? this.read(lineAt, chunkAt + at) : chunk.subarray(lineAt - chunkAt, at);
        lineAt = chunkAt + at + 1;
        this.offset = lineAt;
        yield line;
      }
      chunkAt += chunk.length;
      check?.(chunkAt - lineAt);
    }
  }

  /** The new lines that are JSON, parsed. It lets the event loop run during a long file, and throws if there is none. */
  async *records(): AsyncGenerator<unknown> {
    let pausedAt = this.offset;
    for (const line of this.lines(statSync(this.path).size, requireShortLine)) {
      const record = parseJson(line.toString());
      if (record !== undefined) yield record;
      if (this.offset > pausedAt + CHUNK_BYTES) pausedAt = await setImmediate(this.offset);
    }
  }

  [Symbol.dispose](): void {
    if (this.fd !== undefined) closeSync(this.fd);
  }
}
