import { setTimeout as sleep } from "node:timers/promises";
import { type Runtime, writable } from "./runtime.js";

// Work on the store's files, which changes nothing that they record.

const PAGES_AT_ONCE = 200;
/** Lets other writers in between two steps of shrinking the store. */
const SHRINK_GAP_MS = 15;

/** Gives the space of deleted rows back to the file system. A signal stops it early. */
export async function compactStore(runtime: Runtime, signal: AbortSignal): Promise<void> {
  const { db } = writable(runtime);
  while (!signal.aborted && db.shrink(PAGES_AT_ONCE)) await sleep(SHRINK_GAP_MS);
  db.checkpoint();
}

export function finishVaultChanges(runtime: Runtime): void {
  writable(runtime).vault.finishChanges();
}
