import { closeSync, fstatSync, openSync, readSync } from "node:fs";
import { join } from "node:path";
import { systemCode } from "../contract/errors.js";
import type { Home } from "../os/home.js";
import type { RunRow } from "../store/runs.js";

export function logFile(home: Home, run: RunRow): string {
  return join(home.dataDir(run), "run.log");
}

export function stdoutFile(home: Home, run: RunRow, execution: number): string {
  return join(home.dataDir(run), `stdout.${execution}`);
}

interface LogPart {
  bytes: Buffer;
  /** The offset of its first byte. */
  start: number;
}

/** Up to `maxBytes` of a log: from `offset`, or without one its end. A log that has been rotated is read anew. */
export function readLog(file: string, maxBytes: number, offset?: number): LogPart {
  let fd: number;
  try {
    fd = openSync(file, "r");
  } catch (thrown) {
    if (systemCode(thrown) === "ENOENT") return { bytes: Buffer.alloc(0), start: 0 };
    throw thrown;
  }
  try {
    const { size } = fstatSync(fd);
    const start = offset === undefined ? Math.max(size - maxBytes, 0) : offset > size ? 0 : offset;
    const bytes = Buffer.alloc(Math.min(size - start, maxBytes));
    return { bytes: bytes.subarray(0, readSync(fd, bytes, 0, bytes.length, start)), start };
  } finally {
    closeSync(fd);
  }
}
