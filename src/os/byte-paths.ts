import { isUtf8 } from "node:buffer";
import { closeSync, constants, openSync, realpathSync } from "node:fs";
import { foldCase } from "./files.js";

// A file's name need not be UTF-8. So the paths that git lists are kept with one character for each byte.

export function toBytePath(text: string): string {
  return Buffer.from(text).toString("latin1");
}

export function fromBytePath(path: string): string {
  return Buffer.from(path, "latin1").toString();
}

/** Whether it can be an argument of a program, or be put in JSON. */
export function isText(bytes: string): boolean {
  return isUtf8(Buffer.from(bytes, "latin1")) && !bytes.includes("\0");
}

/** What `fs` takes for a byte path within a folder. */
export function locate(folder: string, path: string): Buffer {
  return Buffer.from(path === "" ? toBytePath(folder) : `${toBytePath(folder).replace(/\/$/, "")}/${path}`, "latin1");
}

/** The folder part of a relative path, or "". */
export function parentOf(path: string): string {
  return path.slice(0, Math.max(path.lastIndexOf("/"), 0));
}

/** Input for a git command that takes `-z`. */
export function nulSeparated(paths: string[]): Buffer {
  return Buffer.from(paths.map((path) => `${path}\0`).join(""), "latin1");
}

/**
 * Opens the folder that a file is in, and throws if a link leads there. An agent could swap a folder for a link at any
 * moment, so on Linux `file` and `beside` go through the open folder and not its path. `root` has no links.
 */
export function pin(root: string, path: string): { file: Buffer; beside(name: string): Buffer } & Disposable {
  const folder = locate(root, parentOf(path));
  const fd = openSync(folder, constants.O_RDONLY | constants.O_DIRECTORY);
  const pinned = process.platform === "linux" ? Buffer.from(`/proc/self/fd/${fd}`) : folder;
  try {
    const real = realpathSync.native(pinned, "buffer");
    // macOS spells a folder as the disk has it, which may be in another letter case.
    const isSame = pinned === folder ? foldCase(`${real}`) === foldCase(`${folder}`) : real.equals(folder);
    if (!isSame) throw new Error(`${folder} is reached through a link.`);
  } catch (thrown) {
    closeSync(fd);
    throw thrown;
  }
  const beside = (name: string): Buffer => Buffer.concat([pinned, Buffer.from(`/${name}`, "latin1")]);
  return { file: beside(path.slice(path.lastIndexOf("/") + 1)), beside, [Symbol.dispose]: () => closeSync(fd) };
}
