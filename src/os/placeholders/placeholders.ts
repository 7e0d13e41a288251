import { existsSync, lstatSync, mkdirSync, readFileSync, rmdirSync, rmSync, writeFileSync } from "node:fs";
import { hasContent, isDirectory, namesIn, readOwnFile, removeTree, writePrivateFile } from "../files.js";
import type { Home } from "../home.js";
import { ignoreErrors } from "../ignore-errors.js";
import { takeLock } from "../locks/lock.js";
import { setExcluded } from "./git-directory.js";

// To keep a missing path from being created, a sandbox needs a file or folder there, a placeholder, and mounts
// over it. A killed sandbox leaves that behind, but removing it while another sandbox runs would undo that one's mount.
// So each launch lists the placeholders that it needs, and the last to end removes them.

const LOCK_WAIT_MS = 5000;

/** No placeholder file is longer. */
const MAX_PLACEHOLDER_BYTES = 100;

/** The text that makes a file's readers act as if it were missing. For any other file that is an empty line. */
const NEUTRAL_TEXTS: [RegExp, string][] = [
  // bash runs only the first of its three login files that exists.
  [/\/\.bash_profile$/, "# orcr removes this when its agents here have ended.\n. ~/.bash_login\n"],
  [/\/\.bash_login$/, "# orcr removes this when its agents here have ended.\n. ~/.profile\n"],
  // opencode would add this key itself.
  [/\/opencode\.jsonc?$/, '{ "$schema": "https://opencode.ai/config.json" }\n'],
  [/\.json$/, "{ }\n"],
  [/\/settings\.xml$/, "<settings />\n"],
];

const MAKERS = {
  folder: (path: string): void => mkdirSync(path),
  private_folder: (path: string): void => mkdirSync(path, 0o700),
  file(path: string): void {
    ignoreErrors(() => setExcluded(path, true));
    writeFileSync(path, neutralText(path), { flag: "wx", mode: 0o600 });
  },
  // The sandbox makes such a one itself, for as long as a command runs.
  transient: (): void => {},
};

export interface Placeholder {
  path: string;
  kind: keyof typeof MAKERS;
}

/** Makes those that are missing, in order, and adds them to the list of the launch with this token. */
export function reservePlaceholders(home: Home, token: string, placeholders: Placeholder[]): void {
  withLists(home, token, (others) => {
    const needed = placeholders.filter(({ path }) => others.has(path) || !existsSync(path));
    const paths = new Set([...pathsOf(home, token), ...needed.map(({ path }) => path)]);
    writePrivateFile(listOf(home, token), [...paths].join("\0"));
    // The user may change these folders at any moment.
    for (const { path, kind } of needed) ignoreErrors(() => MAKERS[kind](path));
  });
}

/** Removes the launch's placeholders that no other needs. Call it when none of the launch's processes is left. */
export function releasePlaceholders(home: Home, token: string): void {
  if (!existsSync(listOf(home, token))) return;
  withLists(home, token, (others) => {
    const paths = pathsOf(home, token).sort((a, b) => b.length - a.length);
    for (const path of paths.filter((one) => !others.has(one))) {
      const wasFolder = isDirectory(path);
      // One that only holds others can be written, so even an empty file in it is someone's work.
      if (paths.some((inner) => inner.startsWith(`${path}/`))) ignoreErrors(() => rmdirSync(path));
      else if (isEmpty(path)) removeTree(path);
      if (!wasFolder) ignoreErrors(() => setExcluded(path, false));
    }
    rmSync(listOf(home, token), { force: true });
  });
}

/** Reads every launch's list once, and gives a test of whether the entry at a path is a placeholder. */
export function placeholdersNow(home: Home): (path: string) => boolean {
  const listed = new Set(namesIn(home.path("placeholders")).flatMap((token) => pathsOf(home, token)));
  return (path) => listed.has(path) && isEmpty(path);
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
  return readOwnFile(listOf(home, token))?.split("\0").filter(Boolean) ?? [];
}

/** Whether nobody has put anything at this path. A folder may nest empty entries. */
function isEmpty(path: string): boolean {
  const stats = ignoreErrors(() => lstatSync(path));
  if (stats?.isDirectory()) return !hasContent(path);
  if (!stats?.isFile() || stats.size > MAX_PLACEHOLDER_BYTES) return false;
  // A sandbox's empty file is read-only, unlike one that a person has just created.
  return stats.size === 0
    ? !(stats.mode & 0o222)
    : ignoreErrors(() => readFileSync(path, "utf8")) === neutralText(path);
}

function neutralText(path: string): string {
  return NEUTRAL_TEXTS.find(([name]) => name.test(path))?.[1] ?? "\n";
}
