import { closeSync, fstatSync, openSync, readSync, statSync } from "node:fs";
import { setImmediate } from "node:timers/promises";
import { systemCode } from "../contract/errors.js";
import { parseJson } from "./json.js";
import { LineSplitter, MAX_LINE_BYTES } from "./lines.js";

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
  *chunks(start: number, end: number): Generator<Buffer> {
    if (end <= Math.max(start, 0)) return;
    const fd = this.fd ?? openSync(this.path, "r");
    try {
      for (let at = Math.max(start, 0); at < end; at += CHUNK_BYTES) {
        const buffer = Buffer.allocUnsafe(Math.min(CHUNK_BYTES, end - at));
        yield buffer.subarray(0, readSync(fd, buffer, 0, buffer.length, at));
      }
    } finally {
      if (fd !== this.fd) closeSync(fd);
    }
  }

  read(start: number, end: number): Buffer {
    return Buffer.concat([...this.chunks(start, end)]);
  }

  /** Yields the complete lines from the offset to `end`, and moves the offset past each. */
  *lines(end = this.size(), maxLineBytes = Number.POSITIVE_INFINITY): Generator<Buffer> {
    const splitter = new LineSplitter(maxLineBytes);
    for (const chunk of this.chunks(this.offset, end)) {
      for (const line of splitter.split(chunk)) {
        this.offset += line.length + 1;
        yield line;
      }
    }
  }

  /** The new lines that are JSON, parsed. It lets the event loop run during a long file, and throws if there is none. */
  async *records(): AsyncGenerator<unknown> {
    let pausedAt = this.offset;
    for (const line of this.lines(statSync(this.path).size, MAX_LINE_BYTES)) {
      const record = parseJson(line.toString());
      if (record !== undefined) yield record;
      if (this.offset > pausedAt + CHUNK_BYTES) pausedAt = await setImmediate(this.offset);
    }
  }

  [Symbol.dispose](): void {
    if (this.fd !== undefined) closeSync(this.fd);
  }
}
