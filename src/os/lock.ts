import { existsSync, rmSync, statSync, truncateSync, utimesSync } from "node:fs";
import { dirname, join } from "node:path";
import { systemCode } from "../contract/errors.js";
import { makePrivateDirectory, namesIn } from "./files.js";
import { type Connection, connect } from "./sqlite.js";

// Being alive means holding a kernel lock: it is free the moment its holder dies, and stays true across containers
// and restarts, where a pid does not. Node has no flock, so the lock is SQLite's, on an empty file.

export interface Lock {
  release(): void;
}

/** Those of this process. Asking SQLite about them would be right too, but a hundred waits would each ask about all. */
const held = new Set<string>();

/** Null if another process still holds it after `waitMs`. */
export function takeLock(path: string, waitMs: number): Lock | null {
  makePrivateDirectory(dirname(path));
  // SQLite would refuse a file that something else has written to.
  if (statSync(path, { throwIfNoEntry: false })?.size) truncateSync(path);
  const connection = connect(path, { timeout: waitMs });
  try {
    connection.exec("PRAGMA journal_mode = MEMORY; BEGIN EXCLUSIVE");
    if (!existsSync(path)) {
      // It was cleared away between the opening and the locking, and a lock on it would be seen by no one.
      connection.close();
      return takeLock(path, waitMs);
    }
    held.add(path);
    return {
      release() {
        held.delete(path);
        connection.close();
      },
    };
  } catch (thrown) {
    connection.close();
    if (systemCode(thrown) === "SQLITE_BUSY") return null;
    throw thrown;
  }
}

export function isLocked(path: string): boolean {
  if (held.has(path)) return true;
  let connection: Connection | undefined;
  try {
    connection = connect(path, { timeout: 0, readonly: true });
    connection.exec("PRAGMA schema_version");
    return false;
  } catch (thrown) {
    // Failing to open a file that exists, as with no descriptors left, says nothing of its holder.
    return systemCode(thrown) === "SQLITE_BUSY" || (connection === undefined && existsSync(path));
  } finally {
    connection?.close();
  }
}

/** Shows that the lock's holder is at work, where it might be taken for stuck. */
export function touchLock(path: string): void {
  if (existsSync(path)) utimesSync(path, new Date(), new Date());
}

export function wasTouchedWithin(path: string, ms: number): boolean {
  return Math.abs(Date.now() - (statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0)) < ms;
}

/** Deletes the files in a folder of locks that no one holds. */
export function clearFreeLocks(folder: string): void {
  for (const name of namesIn(folder)) {
    const lock = takeLock(join(folder, name), 0);
    if (lock) rmSync(join(folder, name), { force: true });
    lock?.release();
  }
}
