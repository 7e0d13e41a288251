import { closeSync, openSync, utimesSync, watch } from "node:fs";
import { ignoreErrors } from "../ignore-errors.js";

const FALLBACK_POLL_MS = 200;

/** Wakes every process that listens, by touching the file `bell`. Listeners also check each second, in case it fails. */
export function ring(bell: string): void {
  const now = new Date();
  ignoreErrors(() => utimesSync(bell, now, now));
}

/** Calls back after each ring until the returned function is called. Rings come in bursts, and one call serves a burst. */
export function listen(bell: string, onRing: () => void): () => void {
  // In a read-only home this fails, but the file may still be there to watch.
  ignoreErrors(() => closeSync(openSync(bell, "a", 0o600)));
  try {
    let pending: NodeJS.Immediate | undefined;
    const watcher = watch(bell, () => {
      pending ??= setImmediate(() => {
        pending = undefined;
        onRing();
      });
    }).on("error", () => {});
    return () => {
      watcher.close();
      clearImmediate(pending);
    };
  } catch {
    // The user has no inotify instances left.
    const timer = setInterval(onRing, FALLBACK_POLL_MS);
    return () => clearInterval(timer);
  }
}
