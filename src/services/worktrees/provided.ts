import { join } from "node:path";
import type { Owner } from "../../core/turns/worktree.js";
import { lookerIn, stampOf } from "../../git/snapshots/files.js";
import { readOwnFile, writePrivateFile } from "../../os/files.js";
import { recordsOf } from "./git.js";

/** A byte path, and the stamp of what was there. */
export type Stamps = [path: string, stamp: string][];

/** What orcr has put into a worktree, which is no work of its agent's. It is kept with git's records of the worktree. */
export interface Provided {
  /** Those that .worktreeinclude lists. */
  copied: Stamps;
  /** Those that `--setup` made or changed. */
  made: Stamps;
  isSetUp: boolean;
  submodules: { path: string; gitDirectory: string; commit: string }[];
}

const FILE = "orcr-provided.json";

export function providedTo(owner: Owner): Provided {
  const saved = readOwnFile(join(recordsOf(owner), FILE));
  return saved === null ? { copied: [], made: [], isSetUp: false, submodules: [] } : JSON.parse(saved);
}

export function saveProvided(owner: Owner, provided: Provided): void {
  writePrivateFile(join(recordsOf(owner), FILE), JSON.stringify(provided));
}

/** A place with no file has the stamp "". */
export function stampsIn(root: string, paths: string[]): Stamps {
  const look = lookerIn(root);
  return paths.map((path) => {
    const stats = look(path.replace(/\/$/, ""));
    return [path, stats === "denied" ? stats : stats ? stampOf(stats) : ""];
  });
}
