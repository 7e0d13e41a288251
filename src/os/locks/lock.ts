import { existsSync, rmSync, statSync, truncateSync, utimesSync } from "node:fs";
import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { systemCode } from "../../contract/errors.js";
import { makePrivateDirectory, namesIn } from "../files.js";
import { type Connection, connect } from "../sqlite.js";
import { backOff } from "../time.js";

// A process shows that it is alive by holding a file lock. The kernel frees that the moment the process dies, and
// unlike a pid it means the same across containers and restarts. Node has no flock, so the lock is SQLite's, on an
// empty file.

export interface Lock {
  release(): void;
}

/** The locks that this process has, which spares `isLocked` from opening their files. */
const ownLocks = new Set<string>();

/** Null if another process still holds it after `waitMs`. */
export function takeLock(path: string, waitMs: number): Lock | null {
  makePrivateDirectory(dirname(path));
  // SQLite would refuse a file that something else has written to.
  if (statSync(path, { throwIfNoEntry: false })?.size) truncateSync(path);
  const connection = connect(path, { timeout: waitMs });
  try {
    connection.exec("PRAGMA journal_mode = MEMORY; BEGIN EXCLUSIVE");
    if (!existsSync(path)) {
      // The file was deleted between opening and locking it, so no other process would see this lock.
      connection.close();
      return takeLock(path, waitMs);
    }
    ownLocks.add(path);
    return {
      release() {
        ownLocks.delete(path);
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
  if (ownLocks.has(path)) return true;
  let connection: Connection | undefined;
  try {
    connection = connect(path, { timeout: 0, readonly: true });
    connection.exec("PRAGMA schema_version");
    return false;
  } catch (thrown) {
    // A file that exists but can't be opened, as with no descriptors left, may be locked, and counts as such.
    return systemCode(thrown) === "SQLITE_BUSY" || (connection === undefined && existsSync(path));
  } finally {
    connection?.close();
  }
}

/** A heartbeat: shows that the lock's owner is making progress, for `wasTouchedWithin`. */
export function touchLock(path: string): void {
  if (existsSync(path)) utimesSync(path, new Date(), new Date());
}

export function wasTouchedWithin(path: string, ms: number): boolean {
  return Math.abs(Date.now() - (statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0)) < ms;
}

/** Like `takeLock`, but disposing of it also deletes its file. */
export function takeTemporaryLock(path: string, waitMs: number): Disposable | null {
  const lock = takeLock(path, waitMs);
  const dispose = (): void => {
    rmSync(path, { force: true });
    lock?.release();
  };
  return lock && { [Symbol.dispose]: dispose };
}

/** Takes a temporary lock as soon as it is free, without blocking the process. */
export async function waitForLock(path: string, signal: AbortSignal): Promise<Disposable> {
  for (const pause = backOff(2, 100); ; await sleep(pause())) {
    signal.throwIfAborted();
    const lock = takeTemporaryLock(path, 0);
    if (lock) return lock;
  }
}

/** Deletes the files in a folder of locks that no one holds. */
export function clearFreeLocks(folder: string): void {
  for (const name of namesIn(folder)) takeTemporaryLock(join(folder, name), 0)?.[Symbol.dispose]();
}
