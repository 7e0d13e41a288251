import { existsSync } from "node:fs";
import { join } from "node:path";
import type { Home } from "../../os/home.js";
import { Tail } from "../../os/streams/tail.js";
import type { RunRow } from "../../store/runs.js";

export function stdoutFile(home: Home, run: Pick<RunRow, "id" | "path">, execution: number): string {
  return join(home.dataDir(run), `stdout.${execution}`);
}

/** What a log is renamed to when it reaches its size limit, replacing the part before it. */
export function olderPart(log: string): string {
  return `${log}.1`;
}

export function endOfLog(log: string, maxBytes: number): string {
  using reader = new LogReader(log);
  return reader.skipToEnd(maxBytes).bytes.toString();
}

/** Follows a log across its renaming, and reads it and its older part as one text. */
export class LogReader implements Disposable {
  /** Whether the writer has been so far ahead that a part may have gone unread. */
  overtaken = false;
  private file: Tail | null = null;

  constructor(private readonly log: string) {}

  /** Gives the last `maxBytes`, and whether they are all that was ever written. */
  skipToEnd(maxBytes: number): { bytes: Buffer; whole: boolean } {
    const older = olderPart(this.log);
    const file = this.moveTo(Tail.open(this.log) ?? Tail.open(older));
    if (!file) return { bytes: Buffer.alloc(0), whole: true };
    file.offset = file.size();
    const bytes = file.read(file.offset - maxBytes, file.offset);
    using before = Tail.open(older);
    if (!before || file.isAt(older)) return { bytes, whole: bytes.length === file.offset };
    const earlier = before.read(before.size() - (maxBytes - bytes.length), before.size());
    return { bytes: Buffer.concat([earlier, bytes]), whole: false };
  }

  /** Yields what is new, from three files at most, so that it returns even if the run prints without end. */
  *readOn(): Generator<Buffer> {
    for (let files = 0; files < 3 && (this.file || this.moveOn()); files++) {
      const file = this.file as Tail;
      // Checked before reading, since only a file that has been renamed is sure not to grow.
      const finished = !file.isAt(this.log);
      for (const chunk of file.chunks(file.offset, file.size())) {
        file.offset += chunk.length;
        yield chunk;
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
    let next = Tail.open(this.log);
    if (existsSync(older) && !this.file?.isAt(older)) {
      next?.[Symbol.dispose]();
      next = Tail.open(older);
      this.overtaken = true;
    }
    if (next) this.moveTo(next);
    return next !== null;
  }

  private moveTo(file: Tail | null): Tail | null {
    this.file?.[Symbol.dispose]();
    this.file = file;
    return file;
  }
}
