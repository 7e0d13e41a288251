import { closeSync, openSync, utimesSync, watch } from "node:fs";

const FALLBACK_POLL_MS = 200;

/** Wakes every process that listens. A ring that fails is caught by the listeners' check each second. */
export function ring(bell: string): void {
  const now = new Date();
  try {
    utimesSync(bell, now, now);
  } catch {}
}

/** Calls back on each ring until the returned function is called. */
export function listen(bell: string, onRing: () => void): () => void {
  try {
    closeSync(openSync(bell, "a", 0o600));
  } catch {
    // On a read-only home the bell may still be there to watch.
  }
  try {
    const watcher = watch(bell, onRing).on("error", () => {});
    return () => watcher.close();
  } catch {
    // The user has no inotify instances left.
    const timer = setInterval(onRing, FALLBACK_POLL_MS);
    return () => clearInterval(timer);
  }
}
