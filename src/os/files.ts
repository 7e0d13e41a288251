import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { systemCode } from "../contract/errors.js";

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
