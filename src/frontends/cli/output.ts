import { writeSync } from "node:fs";
import { piecesOf, printable } from "../../contract/clip.js";
import type { Envelope } from "../../contract/envelope.js";
import { ERRORS, exitCodeOf, type Failure, messageOf, systemCode } from "../../contract/errors.js";
import { sleepSync } from "../../os/time.js";
import { isTerminal, jsonPrinter } from "./printer.js";

const STDOUT = 1;
const STDERR = 2;
/** What a shell reports for a writer whose reader has gone. */
const EXIT_BROKEN_PIPE = 141;
/** The errors from writing to a pipe, a socket and a terminal whose reader has gone. */
const READER_GONE = ["EPIPE", "ECONNRESET", "EIO"];
const ERASE_LINE = "\r\x1b[K";

/** All that the CLI prints. Writes are synchronous and whole, so that exiting right afterwards cuts nothing off. */
export class Output {
  /** Null unless a person is watching stderr. */
  progress: ((text: string) => void) | null =
    isTerminal(STDERR) && process.env.TERM !== "dumb" ? (text) => this.showProgress(text) : null;
  printer = jsonPrinter();
  private shown = "";
  private lost = false;

  print(text: string): null {
    this.send(text);
    return null;
  }

  /** Returns a function that prints one line of a stream. If stdout closes, the process exits and its turn keeps running. */
  startStream(): (line: object) => void {
    return (line) => {
      this.showProgress("");
      if (!this.send(this.printer.line(line))) process.exit(this.exitCode() || EXIT_BROKEN_PIPE);
    };
  }

  report(envelope: Envelope, reported?: (received: boolean) => void): void {
    // Restore the default handlers, so that a signal can end a write that is blocked on a full pipe.
    for (const signal of ["SIGINT", "SIGTERM"]) process.removeAllListeners(signal);
    this.showProgress("");
    const { stdout, stderr = "" } = this.printer.envelope(envelope);
    const received = this.send(stdout);
    reported?.(received);
    write(STDERR, stderr);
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

  /** Returns whether the text was written. A reader that quits early, as `head` does, is not a failure. */
  private send(text: string | Generator<string>): boolean {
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

/** Writes all of the text, or returns the error that prevented that. */
function write(fd: number, text: string | Generator<string>): unknown {
  for (const piece of typeof text === "string" ? piecesOf(text) : text) {
    const thrown = writeBytes(fd, Buffer.from(piece));
    if (thrown) return thrown;
  }
  return null;
}

function writeBytes(fd: number, bytes: Buffer): unknown {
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
