import { closeSync, constants, fstatSync, openSync } from "node:fs";
import { Socket } from "node:net";
import { LineSplitter } from "./lines.js";
import { runProgramSync } from "./run.js";

const ACCESS = { read: constants.O_RDONLY, write: constants.O_WRONLY, both: constants.O_RDWR };

/** Node has no call for this. */
export function makeFifos(...paths: string[]): void {
  const { ok, stderr } = runProgramSync(["/bin/sh", "-c", 'command -p mkfifo -m 600 "$@"', "sh", ...paths], {});
  if (!ok) throw new Error(stderr);
}

/**
 * Opens a FIFO without waiting for its other end. Null if it is missing, if it is anything else, such as a link, or
 * if it is opened to write and nobody reads it. One that is opened for `both` only reads, and never ends.
 */
export function openFifo(path: string, access: keyof typeof ACCESS): Socket | null {
  let fd: number;
  try {
    fd = openSync(path, ACCESS[access] | constants.O_NONBLOCK | constants.O_NOFOLLOW);
  } catch {
    return null;
  }
  if (!fstatSync(fd).isFIFO()) return closeSync(fd) ?? null;
  // A failure closes it, which is all that its user needs to know.
  return new Socket({ fd, readable: access !== "write", writable: access === "write" }).on("error", () => {});
}

/** Hands over each line as it comes. A line that never ends, or that `onLine` throws at, closes the FIFO. */
export function onLines(fifo: Socket, onLine: (line: string) => void): void {
  const splitter = new LineSplitter();
  fifo.on("data", (chunk: Buffer) => {
    try {
      for (const line of splitter.split(chunk)) onLine(line);
    } catch {
      fifo.destroy();
    }
  });
}
