import { existsSync } from "node:fs";
import { join } from "node:path";
import type { Home } from "../../os/home.js";
import { OpenFile } from "../../os/open-file.js";
import type { RunRow } from "../../store/runs.js";

const CHUNK_BYTES = 2 ** 20;

export function logFile(home: Home, run: RunRow): string {
  return join(home.dataDir(run), "run.log");
}

export function stdoutFile(home: Home, run: RunRow, execution: number): string {
  return join(home.dataDir(run), `stdout.${execution}`);
}

/** Where a log goes when it has reached its limit. The one before it is lost then. */
export function olderPart(log: string): string {
  return `${log}.1`;
}

export function endOfLog(log: string, maxBytes: number): string {
  using reader = new LogReader(log);
  return reader.skipToEnd(maxBytes).bytes.toString();
}

/** Reads a log and its older part as one text. */
export class LogReader implements Disposable {
  /** Whether the writer has been so far ahead that a part may have gone unread. */
  overtaken = false;
  private file: OpenFile | null = null;
  private offset = 0;

  constructor(private readonly log: string) {}

  /** Gives the last `maxBytes`, and whether they are all that was ever written. */
  skipToEnd(maxBytes: number): { bytes: Buffer; whole: boolean } {
    const older = olderPart(this.log);
    this.moveTo(OpenFile.at(this.log) ?? OpenFile.at(older));
    if (!this.file) return { bytes: Buffer.alloc(0), whole: true };
    this.offset = this.file.size();
    const bytes = this.file.read(Math.max(this.offset - maxBytes, 0), this.offset);
    using before = OpenFile.at(older);
    if (!before || this.file.isAt(older)) return { bytes, whole: bytes.length === this.offset };
    const earlier = before.read(Math.max(before.size() - (maxBytes - bytes.length), 0), before.size());
    return { bytes: Buffer.concat([earlier, bytes]), whole: false };
  }

  /** Yields what is new. It reads three files at most, its own and the two with a name, so a flood can't hold it. */
  *readOn(): Generator<Buffer> {
    for (let files = 0; files < 3 && (this.file || this.moveOn()); files++) {
      const file = this.file as OpenFile;
      // Asked first, since only a file that has lost the name is sure not to grow.
      const finished = !file.isAt(this.log);
      for (const size = file.size(); this.offset < size; ) {
        const start = this.offset;
        this.offset = Math.min(start + CHUNK_BYTES, size);
        yield file.read(start, this.offset);
      }
      if (!finished || !this.moveOn()) return;
    }
  }

  [Symbol.dispose](): void {
    this.moveTo(null);
  }

  /** Opens the part that follows, if there is one yet. */
  private moveOn(): boolean {
    const older = olderPart(this.log);
    let next = OpenFile.at(this.log);
    if (existsSync(older) && !this.file?.isAt(older)) {
      next?.[Symbol.dispose]();
      next = OpenFile.at(older);
      this.overtaken = true;
    }
    if (next) this.moveTo(next);
    return next !== null;
  }

  private moveTo(file: OpenFile | null): void {
    this.file?.[Symbol.dispose]();
    this.file = file;
    this.offset = 0;
  }
}
