import { fstatSync, writeSync } from "node:fs";
import { printable } from "../../contract/clip.js";
import type { Envelope } from "../../contract/envelope.js";
import { ERRORS, exitCodeOf, type Failure, messageOf, systemCode } from "../../contract/errors.js";
import { stringifyExact } from "../../os/exact-json.js";
import { sleepSync } from "../../os/time.js";

const STDOUT = 1;
const STDERR = 2;
/** What a shell reports for a writer whose reader has gone. */
const EXIT_BROKEN_PIPE = 141;
/** From a pipe, a socket and a terminal. */
const READER_GONE = ["EPIPE", "ECONNRESET", "EIO"];
const ERASE_LINE = "\r\x1b[K";

/** All that the CLI prints. Writes are synchronous and whole, so that exiting right afterwards cuts nothing off. */
export class Output {
  /** Null unless a person is watching stderr. */
  progress: ((text: string) => void) | null =
    isTerminal(STDERR) && process.env.TERM !== "dumb" ? (text) => this.showProgress(text) : null;
  private shown = "";
  private lost = false;

  constructor(public oneLine: boolean) {}

  print(text: string): null {
    this.send(text);
    return null;
  }

  /** Gives the function that prints a line of the stream. If its reader goes, the verb goes too, and its turn runs on. */
  startStream(): (line: object) => void {
    this.oneLine = true;
    return (line) => {
      this.showProgress("");
      if (!this.send(`${stringifyExact(line)}\n`)) process.exit(this.exitCode() || EXIT_BROKEN_PIPE);
    };
  }

  report(envelope: Envelope, reported?: (received: boolean) => void): void {
    // The verb is done, so a signal may simply end a write to a reader that never reads.
    for (const signal of ["SIGINT", "SIGTERM"]) process.removeAllListeners(signal);
    this.showProgress("");
    const indent = this.oneLine || !isTerminal(STDOUT) ? undefined : 2;
    const received = this.send(`${stringifyExact(envelope, indent)}\n`);
    reported?.(received);
    const { error, warnings } = envelope;
    const notes = [
      ...warnings.map((warning) => `warning: ${warning}`),
      ...(error ? [`${error.code}: ${error.message}`] : []),
    ];
    if (error?.hint) notes.push(`hint: ${error.hint}`);
    for (const note of notes) write(STDERR, `orcr: ${printable(note)}\n`);
  }

  /** Output that was cut short, as by a full disk, must not pass for a success. */
  exitCode(error: Failure | null = null): number {
    return exitCodeOf(error) || (this.lost ? ERRORS.internal.exit : 0);
  }

  /** Whether it arrived. A reader may leave when it has seen enough, so that alone is no failure. */
  private send(text: string): boolean {
    const thrown = write(STDOUT, text);
    if (thrown && !READER_GONE.includes(systemCode(thrown) ?? "")) {
      this.lost = true;
      write(STDERR, `orcr: Can't write to stdout: ${messageOf(thrown)}\n`);
    }
    return !thrown;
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

/** Gives the error that stopped it, if any. */
function write(fd: number, text: string): unknown {
  const bytes = Buffer.from(text);
  for (let written = 0; written < bytes.length; ) {
    try {
      written += writeSync(fd, bytes, written);
    } catch (thrown) {
      if (systemCode(thrown) !== "EAGAIN") return thrown;
      // A pipe that someone made non-blocking is full, and there is no way to wait on it here but briefly.
      sleepSync(1);
    }
  }
  return null;
}
