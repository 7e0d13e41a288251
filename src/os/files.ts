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

/** Whether it is a pipe, a device or a folder. What can't be looked at is left for its reader to report. */
export function isSpecialFile(path: string): boolean {
  try {
    return !statSync(path).isFile();
  } catch {
    return false;
  }
}

/** What is in a folder that may not have been made yet. */
export function namesIn(folder: string, { recursive = false } = {}): string[] {
  return existsSync(folder) ? readdirSync(folder, { recursive, encoding: "utf8" }) : [];
}

/** Whether `path` is that folder or lies in it, by their names alone. Both are absolute and normalised. */
export function isUnder(path: string, folder: string): boolean {
  return `${path}/`.startsWith(folder.replace(/\/?$/, "/"));
}

/** As many links as the kernel follows in one path. */
const MAX_LINKS = 40;

/** Where an absolute path leads, or would lead once it was created. A link to nothing is followed too. */
export function realPathOf(path: string): string {
  let linksLeft = MAX_LINKS;
  const follow = (place: string): string => {
    if (existsSync(place)) return realpathSync.native(place);
    const folder = follow(dirname(place));
    const named = join(folder, basename(place));
    const target = linksLeft > 0 ? linkTarget(named) : null;
    if (target === null) return named;
    linksLeft--;
    return follow(isAbsolute(target) ? target : `${folder}/${target}`);
  };
  return follow(path);
}

/** The folders that contain a path, outermost first. */
export function foldersAbove(path: string): string[] {
  return dirname(path) === path ? [] : [...foldersAbove(dirname(path)), dirname(path)];
}

export function isLink(path: string): boolean {
  return existsSync(`${dirname(path)}/`) && lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink() === true;
}

function linkTarget(path: string): string | null {
  try {
    // Most paths here are missing, and an exception for each is slow.
    return isLink(path) ? readlinkSync(path) : null;
  } catch {
    return null;
  }
}

/** False for an empty file and for empty folders, which is all that a sandbox's placeholder is. */
export function holdsAnything(path: string): boolean {
  try {
    const stats = lstatSync(path);
    return stats.isDirectory() ? readdirSync(path).some((name) => holdsAnything(join(path, name))) : stats.size > 0;
  } catch {
    return false;
  }
}

/** Deletes what it can of a tree that an agent has written, also where that made folders read-only, as Go does. */
export function removeTree(path: string): void {
  try {
    rmSync(path, { recursive: true, force: true });
  } catch {
    runProgramSync(["/bin/sh", "-c", 'command -p chmod -R u+rwX "$0"; command -p rm -rf "$0"', path], {});
  }
}

/** Whether it is a directory that this user can enter. */
export function isDirectory(path: string): boolean {
  return existsSync(`${path}/.`);
}
