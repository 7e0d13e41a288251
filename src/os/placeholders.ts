import { existsSync, lstatSync, mkdirSync, rmdirSync, rmSync } from "node:fs";
import { hasContent, namesIn, readOwnFile, removeTree, writePrivateFile } from "./files.js";
import type { Home } from "./home.js";
import { ignoreErrors } from "./ignore-errors.js";
import { takeLock } from "./lock.js";

// To keep a missing path from being created, a sandbox puts an empty file or folder there, a placeholder, and mounts
// over it. A killed sandbox leaves that behind, but removing it while another sandbox runs would undo that one's mount.
// So each launch lists the placeholders that it needs, and the last to end removes them.

const LOCK_WAIT_MS = 5000;

export interface Placeholders {
  /** Made here, as folders, which git and linters ignore. */
  folders: string[];
  /** The sandbox makes these itself, for as long as a command runs. */
  transient: string[];
}

/** Adds to the list of the launch with this token the paths that are missing or are already placeholders. */
export function reservePlaceholders(home: Home, token: string, { folders, transient }: Placeholders): void {
  withLists(home, token, (others) => {
    const known = new Set([...others, ...pathsOf(home, token)]);
    const isReal = (path: string): boolean => existsSync(path) && !(known.has(path) && isEmpty(path));
    writePrivateFile(listOf(home, token), [...folders, ...transient].filter((path) => !isReal(path)).join("\0"));
    // The user may change these folders at any moment.
    for (const path of folders) ignoreErrors(() => mkdirSync(path));
  });
}

/** Removes the launch's placeholders that no other needs. Call it when none of the launch's processes is left. */
export function releasePlaceholders(home: Home, token: string): void {
  if (!existsSync(listOf(home, token))) return;
  withLists(home, token, (others) => {
    const paths = pathsOf(home, token).sort((a, b) => b.length - a.length);
    for (const path of paths.filter((one) => !others.has(one))) {
      // One that only holds others can be written, so even an empty file in it is someone's work.
      if (paths.some((inner) => inner.startsWith(`${path}/`))) ignoreErrors(() => rmdirSync(path));
      else if (isEmpty(path)) removeTree(path);
    }
    rmSync(listOf(home, token), { force: true });
  });
}

/** Whether a sandbox has put the file at this path there. */
export function isPlaceholder(home: Home, path: string): boolean {
  return isEmpty(path) && namesIn(home.path("placeholders")).some((token) => pathsOf(home, token).includes(path));
}

function withLists(home: Home, token: string, work: (others: Set<string>) => void): void {
  const lock = takeLock(home.lockFile("placeholders"), LOCK_WAIT_MS);
  try {
    const tokens = namesIn(home.path("placeholders")).filter((one) => !one.startsWith(token));
    work(new Set(tokens.flatMap((one) => pathsOf(home, one))));
  } finally {
    lock?.release();
  }
}

function listOf(home: Home, token: string): string {
  return home.path("placeholders", token);
}

function pathsOf(home: Home, token: string): string[] {
  return readOwnFile(listOf(home, token))?.split("\0") ?? [];
}

/** A sandbox's empty file is read-only, unlike one that a person has just created. It may nest empty entries too. */
function isEmpty(path: string): boolean {
  const stats = ignoreErrors(() => lstatSync(path));
  return stats !== undefined && !hasContent(path) && (stats.isDirectory() || (stats.isFile() && !(stats.mode & 0o222)));
}
