import { rmSync } from "node:fs";
import { join } from "node:path";
import { namesIn } from "../../os/files.js";
import type { Home } from "../../os/home.js";
import { ignoreErrors } from "../../os/ignore-errors.js";
import { isLocked } from "../../os/locks/lock.js";

// Deltas go from a runner to each listening verb through a spool: a file that the runner makes in the listener's
// folder, and that the listener unlinks as it opens it. That works as a pipe which never fills, so no runner waits for
// a reader, a slow reader loses nothing, and the kernel frees the text when both have closed it.

/** A line of a spool. `after` is the `seq` of the agent's latest event when it was written. */
export type Frame = [after: number, part: "begin" | "more" | "end", text: string];

/** The ids of the agents that a listener wants, and of the nodes whose descendants it wants. */
export interface Wanted {
  agents: string[];
  below: string[];
}

const SPOOL = ".spool";

/** The files of one listener, which is alive while it holds the lock. */
export class ListenerFolder {
  readonly path: string;
  readonly lock: string;
  /** Rung after each frame. */
  readonly bell: string;
  /** Holds `Wanted`. It is missing until the listener knows its agents, and then every runner writes to it. */
  readonly wanted: string;

  constructor(
    home: Home,
    readonly id: string,
  ) {
    this.path = home.path("deltas", id);
    this.lock = home.lockFile(id);
    this.bell = join(this.path, "bell");
    this.wanted = join(this.path, "wanted");
  }

  spoolOf(attemptId: string): string {
    return join(this.path, attemptId + SPOOL);
  }

  /** The attempts whose spools have not been opened yet. */
  newAttempts(): string[] {
    return namesIn(this.path).flatMap((name) => (name.endsWith(SPOOL) ? name.slice(0, -SPOOL.length) : []));
  }

  /** It fails if a runner adds a spool just then, and a later sweep finishes it. */
  remove(): void {
    for (const path of [this.path, this.lock]) ignoreErrors(() => rmSync(path, { recursive: true, force: true }));
  }
}

/** Removes the folders of listeners that have died, and gives the others. */
export function sweepListeners(home: Home): ListenerFolder[] {
  const folders = (ignoreErrors(() => namesIn(home.path("deltas"))) ?? []).map((id) => new ListenerFolder(home, id));
  const alive = folders.filter(({ lock }) => isLocked(lock));
  for (const folder of folders) if (!alive.includes(folder)) folder.remove();
  return alive;
}
