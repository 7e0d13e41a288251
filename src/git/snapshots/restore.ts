import {
  chmodSync,
  constants,
  copyFileSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readlinkSync,
  renameSync,
  rmdirSync,
  rmSync,
  statSync,
  symlinkSync,
  unlinkSync,
} from "node:fs";
import { join } from "node:path";
import { type Edit, isSame, type Version } from "../../contract/changes.js";
import { fromBytePath, locate, parentOf, pin } from "../../os/byte-paths.js";
import { ignoreErrors } from "../../os/ignore-errors.js";
import { aliasesAmong, lstatIn, readFiles, versionOf } from "./files.js";
import type { State } from "./merge.js";
import type { Objects } from "./objects.js";

// Writes versions of files back into a folder. Each file is replaced in one step, and no link is followed.

/** A file is written under this name, and then renamed. */
const DRAFT = ".orcr-restoring";

export async function readState(objects: Objects, root: string, edits: Edit[]): Promise<State> {
  const files = await readFiles(objects, root, [...new Set(edits.map(({ path }) => path))]);
  return new Map([...files].map(([path, seen]) => [path, versionOf(seen)]));
}

/** The paths of the edits that something which they don't remove stands in the way of, such as a folder with files. */
export function obstructed(root: string, edits: Edit[]): string[] {
  const lstat = lstatIn(root);
  const removed = new Set(edits.flatMap(({ path, after }) => (after ? [] : path)));
  const isCleared = (path: string): boolean => {
    const stats = lstat(path);
    if (stats === "denied" || !stats?.isDirectory()) return stats === undefined || removed.has(path);
    return (
      ignoreErrors(() => readdirSync(locate(root, path), "latin1"))?.every((name) => isCleared(`${path}/${name}`)) ??
      false
    );
  };
  const mayBeFolder = (path: string): boolean => {
    const stats = lstat(path);
    if (stats === undefined) return path !== "" && mayBeFolder(parentOf(path));
    return stats !== "denied" && (stats.isDirectory() || removed.has(path));
  };
  const created = edits.flatMap(({ path, before }) => (before ? [] : path));
  const aliases = aliasesAmong(root, [...removed, ...created]);
  return created.filter((path) => !(aliases.has(path) || isCleared(path)) || !mayBeFolder(parentOf(path)));
}

/**
 * Makes the edits whose files are still as they found them, so after a crash it can be run again. With `allOrNone`
 * it throws, having written nothing, unless that is all of them.
 */
export async function writeEdits(objects: Objects, root: string, edits: Edit[], allOrNone = false): Promise<void> {
  const written = edits.flatMap(({ path, after }) => (after ? [{ path, after }] : []));
  const source = written.length > 0 ? await objects.writeOut(written.map(({ after }) => after)) : "";
  const state = await readState(objects, root, edits);
  const due = new Set(edits.flatMap(({ path, before }) => (isSame(state.get(path), before) ? path : [])));
  const changed = allOrNone && edits.find(({ path }) => !due.has(path));
  if (changed) throw new Error(`${fromBytePath(changed.path)} has just been changed.`);
  const removed = edits.flatMap(({ path, after }) => (after ? [] : path));
  removeFiles(root, removed, (path) => due.has(path));
  for (const [at, { path, after }] of written.entries())
    if (due.has(path)) replace(root, path, join(source, String(at)), after);
}

/** Like git, it also removes the folders that this leaves empty. */
export function removeFiles(root: string, paths: string[], isThere: (path: string) => boolean): void {
  for (const path of paths.filter(isThere)) {
    using place = pin(root, path);
    unlinkSync(place.file);
  }
  for (const parent of new Set(paths.map(parentOf))) {
    ignoreErrors(() => {
      for (let folder = parent; folder !== ""; folder = parentOf(folder)) {
        using place = pin(root, folder);
        rmdirSync(place.file);
      }
    });
  }
}

function replace(root: string, path: string, source: string, version: Version): void {
  makeFolder(root, parentOf(path));
  using place = pin(root, path);
  const draft = place.beside(DRAFT);
  const old = lstatSync(place.file, { throwIfNoEntry: false });
  if (old?.isDirectory()) removeEmptyTree(root, path);
  rmSync(draft, { force: true });
  try {
    if (version.mode === "120000") symlinkSync(readlinkSync(source, "buffer"), draft);
    else {
      // A file keeps its permissions, but no one may read it who could not read that version.
      const kept =
        old?.isFile() && withExecutable(old.mode, version.mode === "100755") & ((version.bits ?? 0o777) | 0o711);
      chmodSync(source, kept || (version.bits ?? statSync(source).mode));
      copyFileSync(source, draft, constants.COPYFILE_EXCL);
    }
    renameSync(draft, place.file);
  } finally {
    rmSync(draft, { force: true });
  }
}

function withExecutable(mode: number, executable: boolean): number {
  if (executable === Boolean(mode & 0o100)) return mode & 0o777;
  return executable ? (mode | ((mode & 0o444) >> 2)) & 0o777 : mode & 0o666;
}

function makeFolder(root: string, folder: string): void {
  if (folder === "") return;
  makeFolder(root, parentOf(folder));
  using place = pin(root, folder);
  if (!lstatSync(place.file, { throwIfNoEntry: false })) mkdirSync(place.file);
}

function removeEmptyTree(root: string, folder: string): void {
  using place = pin(root, folder);
  for (const name of readdirSync(place.file, "latin1")) removeEmptyTree(root, `${folder}/${name}`);
  rmdirSync(place.file);
}
