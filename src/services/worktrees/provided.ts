import { readdirSync } from "node:fs";
import { join } from "node:path";
import type { Owner } from "../../core/turns/worktree.js";
import { lstatIn, stampOf } from "../../git/snapshots/files.js";
import { locate } from "../../os/byte-paths.js";
import { readOwnFile, writePrivateFile } from "../../os/files.js";
import { sha256 } from "../../os/hash.js";
import { ignoreErrors } from "../../os/ignore-errors.js";
import { gitDirectoryOf } from "./git.js";

/** A byte path, and the stamp of what was there. */
type Stamps = [path: string, stamp: string][];

/** What orcr has put into a worktree, which is no work of its agent's. It is kept in the worktree's git directory. */
export interface Provided {
  /** Those that .worktreeinclude lists. */
  copied: Stamps;
  /** Those that `--setup` made or changed. */
  made: Stamps;
  isSetUp: boolean;
  /** While the setup runs, the loose files from before it. If orcr is killed, the next run goes by them. */
  beforeSetup?: Stamps;
  submodules: { path: string; gitDirectory: string; commit: string }[];
}

const FILE = "orcr-provided.json";

export function providedTo(owner: Owner): Provided {
  const saved = readOwnFile(join(gitDirectoryOf(owner), FILE));
  return saved === null ? { copied: [], made: [], isSetUp: false, submodules: [] } : JSON.parse(saved);
}

export function saveProvided(owner: Owner, provided: Provided): void {
  writePrivateFile(join(gitDirectoryOf(owner), FILE), JSON.stringify(provided));
}

/** Those that are as orcr or the setup left them. */
export function untouchedAmong<File extends { path: string }>(owner: Owner, files: File[]): File[] {
  const { copied, made } = providedTo(owner);
  const given = new Map([...made, ...copied]);
  const stamp = stamperIn(owner.worktree.path);
  return files.filter(({ path }) => given.has(path) && given.get(path) === stamp(path));
}

export function stampsIn(root: string, paths: string[]): Stamps {
  const stamp = stamperIn(root);
  return paths.map((path) => [path, stamp(path)]);
}

/** A place with no file has the stamp "". A path that ends in a slash is a repository, and stands for all in it. */
function stamperIn(root: string): (path: string) => string {
  const lstat = lstatIn(root);
  function stamp(path: string, isDeep: boolean): string {
    const stats = lstat(path);
    if (stats === "denied" || !stats) return stats ?? "";
    if (!isDeep || !stats.isDirectory()) return stampOf(stats);
    const names = ignoreErrors(() => readdirSync(locate(root, path), "latin1")) ?? [];
    return sha256(names.map((name) => `${name}/${stamp(`${path}/${name}`, true)}`).join("/"));
  }
  return (path) => stamp(path.replace(/\/$/, ""), path.endsWith("/"));
}
