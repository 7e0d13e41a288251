import { dirname, join } from "node:path";
import { holdsAnything } from "./files.js";

/** The folders from the root of the repository that `cwd` is in down to `cwd`. Outside a repository, only `cwd`. */
export function projectFolders(cwd: string): string[] {
  const folders: string[] = [];
  for (let folder = cwd; folders[0] !== folder; folder = dirname(folder)) {
    folders.unshift(folder);
    if (holdsAnything(join(folder, ".git"))) return folders;
  }
  return [cwd];
}
