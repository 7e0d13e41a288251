import { type FSWatcher, watch } from "node:fs";
import { ignoreErrors } from "../../os/ignore-errors.js";

/** The longest sleep while a file can't be watched, as before it has been created. */
const POLL_MS = 20;

/** Sleeps until one of some files changes, or someone calls `wake`. */
export class Waker {
  private readonly watchers = new Map<string, FSWatcher>();
  private pending = false;
  private resolve: (() => void) | null = null;

  readonly wake = (): void => {
    this.pending = true;
    this.resolve?.();
  };

  /** Returns at once if there was a reason to wake since the last sleep. */
  async sleep(paths: string[], ms: number): Promise<void> {
    const watching = paths.map((path) => this.watch(path)).every(Boolean);
    let timer: NodeJS.Timeout | undefined;
    await new Promise<void>((resolve) => {
      this.resolve = resolve;
      timer = setTimeout(resolve, this.pending ? 0 : watching ? ms : Math.min(ms, POLL_MS));
    });
    clearTimeout(timer);
    this.pending = false;
  }

  close(): void {
    for (const watcher of this.watchers.values()) watcher.close();
  }

  private watch(path: string): boolean {
    if (this.watchers.has(path)) return true;
    const watcher = ignoreErrors(() => watch(path, this.wake).on("error", () => {}));
    if (!watcher) return false;
    this.watchers.set(path, watcher);
    // It may have changed since it was last read.
    this.pending = true;
    return true;
  }
}
