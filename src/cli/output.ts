import { fstatSync, writeSync } from "node:fs";
import { printable } from "../contract/clip.js";
import type { Envelope } from "../contract/envelope.js";
import { exitCodeOf, systemCode } from "../contract/errors.js";

const STDOUT = 1;
const STDERR = 2;
/** What a shell reports for a writer whose reader has gone. */
const EXIT_BROKEN_PIPE = 141;
const ERASE_LINE = "\r\x1b[K";

/** All that the CLI prints. Writes are synchronous and whole, so that exiting right afterwards cuts nothing off. */
export class Output {
  /** Null unless a person is watching stderr. */
  progress: ((text: string) => void) | null =
    isTerminal(STDERR) && process.env.TERM !== "dumb" ? (text) => this.showProgress(text) : null;
  private shown = "";

  constructor(private oneLine: boolean) {}

  print(text: string): null {
    write(STDOUT, text);
    return null;
  }

  /** Gives the function that prints a line of the stream. If its reader goes, the verb goes too, and its turn runs on. */
  startStream(): (line: object) => void {
    this.oneLine = true;
    return (line) => {
      this.showProgress("");
      if (!write(STDOUT, `${JSON.stringify(line)}\n`)) process.exit(EXIT_BROKEN_PIPE);
    };
  }

  /** Prints the envelope and returns the exit code. */
  report(envelope: Envelope, reported?: (received: boolean) => void): number {
    // The verb is done, so a signal may simply end a write to a reader that never reads.
    for (const signal of ["SIGINT", "SIGTERM"]) process.removeAllListeners(signal);
    this.showProgress("");
    const indent = this.oneLine || !isTerminal(STDOUT) ? undefined : 2;
    const received = write(STDOUT, `${JSON.stringify(envelope, null, indent)}\n`);
    reported?.(received);
    const { error, warnings } = envelope;
    const notes = [
      ...warnings.map((warning) => `warning: ${warning}`),
      ...(error ? [`${error.code}: ${error.message}`] : []),
    ];
    if (error?.hint) notes.push(`hint: ${error.hint}`);
    for (const note of notes) write(STDERR, `orcr: ${printable(note)}\n`);
    return exitCodeOf(error);
  }

  private showProgress(text: string): void {
    if (text === this.shown) return;
    this.shown = text;
    // With wrapping off, a line too wide for the terminal is cut, and so can still be erased.
    write(STDERR, ERASE_LINE + (text && `\x1b[?7l${printable(text)}\x1b[?7h`));
  }
}

/** node:tty would cost every verb a few milliseconds. This takes /dev/null for one too, where it makes no difference. */
function isTerminal(fd: number): boolean {
  return fstatSync(fd).isCharacterDevice();
}

/** False if the reader has gone, or the disk is full. */
function write(fd: number, text: string): boolean {
  const bytes = Buffer.from(text);
  for (let written = 0; written < bytes.length; ) {
    try {
      written += writeSync(fd, bytes, written);
    } catch (thrown) {
      if (systemCode(thrown) !== "EAGAIN") return false;
      // A pipe that someone made non-blocking is full, and there is no way to wait on it here but briefly.
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 1);
    }
  }
  return true;
}
