import { dirname } from "node:path";
import type { Access } from "../../contract/access.js";
import type { Environment } from "../../os/environment.js";
import { foldCase, isUnder, realPathOf } from "../../os/files.js";

/**
 * The limits on an agent below `bypass`. Paths are absolute, may not exist, and cover everything below them. If a path
 * lies under several, the deepest decides.
 */
export interface Bounds extends Omit<Access, "add_dirs"> {
  /** Whether the provider's sandbox works here. Without it no command may run unasked. */
  sandboxed: boolean;
  /** Its cwd and added folders, then its own data, temporary and channel folders. Empty if it is read-only. */
  writable: string[];
  /** What it may read but not change, although it is within `writable`, or is the git directory of a folder there. */
  readOnly: string[];
  /** What it may neither read nor change. */
  hidden: string[];
  /** The variables that its commands must not get. The provider itself may need them. */
  withheld: string[];
  /** Extra variables for its commands, such as TMPDIR. */
  shellEnv: Environment;
}

export type PathBounds = Pick<Bounds, "writable" | "readOnly" | "hidden">;

/** What the agent may do with the file that an absolute path leads to. */
export function accessTo({ writable, readOnly, hidden }: PathBounds, path: string): "write" | "read" | "none" {
  const real = realPathOf(path);
  const depthIn = (folders: string[], spell: (path: string) => string): number => {
    const spelled = spell(real);
    return Math.max(0, ...folders.filter((folder) => isUnder(spelled, spell(folder))).map(({ length }) => length));
  };
  // A guarded path that is still missing could be created in another letter case.
  const [write, hide] = [depthIn(writable, String), depthIn(hidden, foldCase)];
  if (hide > 0 && hide >= write) return "none";
  return write > depthIn(readOnly, foldCase) ? "write" : "read";
}

/** Whether the agent could create or replace this path, going only by the rule for its parent folder. */
export function mayCreate(bounds: PathBounds, path: string): boolean {
  const folder = realPathOf(dirname(path));
  // A launch asks this of hundreds of paths, and the first test settles most of them cheaply.
  return bounds.writable.some((one) => isUnder(folder, one)) && accessTo(bounds, folder) === "write";
}
