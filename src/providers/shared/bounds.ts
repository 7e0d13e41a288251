import { dirname } from "node:path";
import type { Access } from "../../contract/access.js";
import type { Environment } from "../../os/environment.js";
import { isUnder, realPathOf } from "../../os/files.js";

/**
 * What an agent below `bypass` is held to. Paths are absolute, may not exist, and cover all that is below them. Where
 * a path lies under several, the deepest decides.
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
  /** The variables that its commands get besides, TMPDIR among them. */
  shellEnv: Environment;
}

export type PathBounds = Pick<Bounds, "writable" | "readOnly" | "hidden">;

/** What the agent may do with the file that an absolute path leads to. */
export function accessTo({ writable, readOnly, hidden }: PathBounds, path: string): "write" | "read" | "none" {
  const real = realPathOf(path);
  const depthIn = (folders: string[]): number =>
    Math.max(0, ...folders.filter((folder) => isUnder(real, folder)).map(({ length }) => length));
  const [write, hide] = [depthIn(writable), depthIn(hidden)];
  if (hide > 0 && hide >= write) return "none";
  return write > depthIn(readOnly) ? "write" : "read";
}

/** Whether the agent could make or replace this entry, if it had no rule of its own. */
export function mayCreate(bounds: PathBounds, path: string): boolean {
  return accessTo(bounds, dirname(path)) === "write";
}
