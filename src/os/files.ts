import {
  existsSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  realpathSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { basename, dirname, isAbsolute, join } from "node:path";
import { systemCode } from "../contract/errors.js";
import { ignoreErrors } from "./ignore-errors.js";
import { runProgramSync } from "./run.js";

/** Writes a file that only its owner can read, and that no reader ever sees half written. */
export function writePrivateFile(path: string, content: string, mode = 0o600): void {
  makePrivateDirectory(dirname(path));
  const draft = `${path}.${process.pid}.tmp`;
  try {
    writeFileSync(draft, content, { mode });
    renameSync(draft, path);
  } catch (thrown) {
    rmSync(draft, { force: true });
    throw thrown;
  }
}

/** Reads a file that orcr wrote, or gives null if it is not there. */
export function readOwnFile(path: string): string | null {
  try {
    return readFileSync(path, "utf8");
  } catch (thrown) {
    if (systemCode(thrown) === "ENOENT") return null;
    throw thrown;
  }
}

export function makePrivateDirectory(path: string): string {
  mkdirSync(path, { recursive: true, mode: 0o700 });
  return path;
}

/** Whether it is a pipe, a device or a folder. False if stat fails, so that the read which follows reports why. */
export function isSpecialFile(path: string): boolean {
  return ignoreErrors(() => statSync(path).isFile()) === false;
}

/** Whether it is /dev/null by another name: a link to it, or a file that a sandbox has hidden under it. */
export function isNullDevice(path: string): boolean {
  return ignoreErrors(() => statSync(path).rdev) === statSync("/dev/null").rdev;
}

/** The names in a folder, or none if it doesn't exist. */
export function namesIn(folder: string, { recursive = false } = {}): string[] {
  return existsSync(folder) ? readdirSync(folder, { recursive, encoding: "utf8" }) : [];
}

/** Whether `path` is that folder or lies in it, by their names alone. Both are normalised, from one root. */
export function isUnder(path: string, folder: string): boolean {
  return `${path}/`.startsWith(withSlash(folder));
}

/** The folder with a slash at its end. */
export function withSlash(folder: string): string {
  return folder.endsWith("/") ? folder : `${folder}/`;
}

/** macOS's file systems take names for the same if they differ only in letter case or in Unicode form. */
export function foldCase(path: string): string {
  return path.normalize("NFKC").toLowerCase();
}

/** As many links as the kernel follows in one path. */
const MAX_LINKS = 40;

/**
 * Where an absolute path leads, or would lead once it was created. A link to nothing is followed too. Unlike Node's own
 * `realpathSync`, it spells what exists in the letter case that it has on the disk.
 */
export function realPathOf(path: string): string {
  let linksLeft = MAX_LINKS;
  const follow = (place: string): string => {
    if (existsSync(place)) return realpathSync.native(place);
    const folder = follow(dirname(place));
    const named = join(folder, basename(place));
    // Most paths here are missing, and an exception from readlink for each would be slow.
    const target = linksLeft > 0 && ignoreErrors(() => isLink(named) && readlinkSync(named));
    if (!target) return named;
    linksLeft--;
    return follow(isAbsolute(target) ? target : `${folder}/${target}`);
  };
  return follow(path);
}

/** The folders that contain a path, outermost first. */
export function foldersAbove(path: string): string[] {
  return dirname(path) === path ? [] : [...foldersAbove(dirname(path)), dirname(path)];
}

/** The folders that contain any of these paths, once each, and each before those within it. */
export function allFoldersAbove(paths: string[]): string[] {
  return [...new Set(paths.flatMap(foldersAbove))];
}

export function isLink(path: string): boolean {
  return existsSync(`${dirname(path)}/`) && lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink() === true;
}

/** Whether there is any content at `path`. An empty file or a tree of empty folders, as a sandbox leaves, has none. */
export function hasContent(path: string): boolean {
  const stats = ignoreErrors(() => lstatSync(path));
  if (!stats?.isDirectory()) return Boolean(stats?.size || stats?.isFIFO());
  return ignoreErrors(() => readdirSync(path))?.some((name) => hasContent(join(path, name))) ?? false;
}

/** Deletes what it can of a tree, also one with read-only folders, such as Go's module cache. */
export function removeTree(path: string): void {
  try {
    rmSync(path, { recursive: true, force: true });
  } catch {
    runProgramSync(["/bin/sh", "-c", 'command -p chmod -R u+rwX "$0"; command -p rm -rf "$0"', path], {});
  }
}

export function isFile(path: string): boolean {
  return existsSync(path) && statSync(path).isFile();
}

/** Whether it is a directory that this user can enter. */
export function isDirectory(path: string): boolean {
  return existsSync(`${path}/.`);
}

/** The folders from the root of the repository that `cwd` is in down to `cwd`. Outside a repository, only `cwd`. */
export function projectFolders(cwd: string): string[] {
  const folders: string[] = [];
  for (let folder = cwd; folders[0] !== folder; folder = dirname(folder)) {
    folders.unshift(folder);
    if (hasContent(join(folder, ".git"))) return folders;
  }
  return [cwd];
}
