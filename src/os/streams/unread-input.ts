import { spawnSync } from "node:child_process";
import { constants, fstatSync, openSync, readFileSync } from "node:fs";
import { Socket } from "node:net";
import { setImmediate } from "node:timers/promises";
import { systemCode } from "../../contract/errors.js";
import { ignoreErrors } from "../ignore-errors.js";

// Node has no poll, peek or tell. Each kind of file needs its own way to learn whether it has data, without taking any.

const PERL_MS = 1000;
/** Perl for the position in a file, and for a look at a socket. 0x42 is Linux's MSG_PEEK | MSG_DONTWAIT. */
const BEFORE_END = "sysseek($in, 0, 1) < -s $in";
const HAS_BYTE = "defined recv($in, $byte, 1, 0x42) && length $byte";

/** Whether a read would give data at once. It never reads or waits, and is false where it can't tell. */
export async function hasUnreadInput(fd: number): Promise<boolean> {
  const stats = ignoreErrors(() => fstatSync(fd));
  if (stats?.isFile()) return stats.size > 0 && isBeforeEnd(fd, stats.size);
  if (!stats?.isFIFO() && !stats?.isSocket()) return false;
  // macOS gives the number of waiting bytes as the size. Linux always gives 0.
  if (process.platform !== "linux") return stats.size > 0;
  return stats.isFIFO() ? pipeHasData(fd) : askPerl(fd, HAS_BYTE);
}

function isBeforeEnd(fd: number, size: number): boolean {
  const position = ignoreErrors(() => /^pos:\s*(\d+)/.exec(readFileSync(`/proc/self/fdinfo/${fd}`, "utf8"))?.[1]);
  return position === undefined ? askPerl(fd, BEFORE_END) : Number(position) < size;
}

/**
 * Opens the pipe again, as a writer too, so that it is readable only if it has data, and not also at its end. When it is
 * readable and the buffer has no room, libuv reports ENOBUFS and reads nothing.
 */
async function pipeHasData(fd: number): Promise<boolean> {
  const copy = ignoreErrors(() => openSync(`/proc/self/fd/${fd}`, constants.O_RDWR | constants.O_NONBLOCK));
  // Another user's pipe can't be opened again.
  if (copy === undefined) return false;
  const options = { fd: copy, writable: false, onread: { buffer: Buffer.alloc(0), callback: () => false } };
  const pipe = new Socket(options).on("error", () => {});
  // The event loop polls between these two.
  await setImmediate();
  await setImmediate();
  const hasData = systemCode(pipe.errored) === "ENOBUFS";
  pipe.destroy();
  return hasData;
}

/** macOS and most Linux systems have a perl. It gets the file as fd 3, since Node changes the flags of a child's stdin. */
function askPerl(fd: number, question: string): boolean {
  const program = `open($in, "<&=3") or exit 1; exit !(${question})`;
  const stdio = ["ignore" as const, "ignore" as const, "ignore" as const, fd];
  return spawnSync("/usr/bin/perl", ["-e", program], { stdio, env: {}, timeout: PERL_MS }).status === 0;
}
