import { closeSync, fstatSync, openSync, readSync, statSync } from "node:fs";
import { systemCode } from "../contract/errors.js";

/** A file that is read in parts, and stays the same one when it is renamed or deleted. */
export class OpenFile implements Disposable {
  private constructor(private readonly fd: number) {}

  /** Null if it is not there. */
  static at(path: string): OpenFile | null {
    try {
      return new OpenFile(openSync(path, "r"));
    } catch (thrown) {
      if (systemCode(thrown) === "ENOENT") return null;
      throw thrown;
    }
  }

  size(): number {
    return fstatSync(this.fd).size;
  }

  isAt(path: string): boolean {
    return statSync(path, { throwIfNoEntry: false })?.ino === fstatSync(this.fd).ino;
  }

  read(start: number, end: number): Buffer {
    const bytes = Buffer.allocUnsafe(end - start);
    return bytes.subarray(0, readSync(this.fd, bytes, 0, bytes.length, start));
  }

  [Symbol.dispose](): void {
    closeSync(this.fd);
  }
}
