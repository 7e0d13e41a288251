import { closeSync, constants, fstatSync, openSync, writeSync } from "node:fs";
import { Socket } from "node:net";
import { ignoreErrors } from "../ignore-errors.js";
import { runProgramSync } from "../run.js";

const ACCESS = { read: constants.O_RDONLY, write: constants.O_WRONLY, both: constants.O_RDWR };

/** Creates named pipes that only their owner can use. Node has no call for this. */
export function makeFifos(...paths: string[]): void {
  const { ok, stderr } = runProgramSync(["/bin/sh", "-c", 'command -p mkfifo -m 600 "$@"', "sh", ...paths], {});
  if (!ok) throw new Error(stderr);
}

/**
 * Opens a FIFO without waiting for its other end. Null if it is missing, if it is anything else, such as a link, or
 * if it is opened to write and nobody reads it. One that is opened for `both` only reads, and never ends.
 */
export function openFifo(path: string, access: keyof typeof ACCESS): Socket | null {
  const fd = openDescriptor(path, access);
  if (fd === null) return null;
  // An error closes the socket, and callers watch for that.
  return new Socket({ fd, readable: access !== "write", writable: access === "write" }).on("error", () => {});
}

/** Writes a short text in one piece, without loading node:net. False if `openFifo` would fail, or the FIFO is full. */
export function writeToFifo(path: string, text: string): boolean {
  const fd = openDescriptor(path, "write");
  if (fd === null) return false;
  const written = ignoreErrors(() => writeSync(fd, text));
  closeSync(fd);
  return written !== undefined;
}

function openDescriptor(path: string, access: keyof typeof ACCESS): number | null {
  const fd = ignoreErrors(() => openSync(path, ACCESS[access] | constants.O_NONBLOCK | constants.O_NOFOLLOW));
  if (fd === undefined) return null;
  return fstatSync(fd).isFIFO() ? fd : (closeSync(fd) ?? null);
}
