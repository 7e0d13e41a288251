import { once } from "node:events";
import { appendFileSync, constants, openSync, renameSync, rmSync, statSync } from "node:fs";
import { Socket } from "node:net";
import { join } from "node:path";
import { printable } from "../../contract/clip.js";
import { LIMITS } from "../../contract/limits.js";
import type { Environment } from "../../os/environment.js";
import { makePrivateDirectory, writePrivateFile } from "../../os/files.js";
import type { Home } from "../../os/home.js";
import { ring } from "../../os/locks/bell.js";
import { Redactor } from "../../os/secrets/redactor.js";
import { secretsOf } from "../../os/secrets/secrets.js";
import { makeFifos } from "../../os/streams/fifo.js";
import { isoTime, settlesWithin } from "../../os/time.js";
import { olderPart, stdoutFile } from "../../services/runs/log.js";
import type { RunRow } from "../../store/runs.js";

/** The bell wakes every waiter, so a chatty command rings it no more often than this. */
const RING_MS = 100;
/** Only a process that could not be killed holds a pipe for longer. */
const DRAIN_MS = 500;
const NEWLINE = 0x0a;

/** Copies what the command prints to the run's log, and keeps its stdout as the run's result, both without secrets. */
export class Output {
  /** The names of the secrets that were taken out of stdout. */
  redacted: string[] = [];
  private readonly log: string;
  private readonly flushes: (() => void)[] = [];
  private readonly drained: Promise<unknown>[] = [];
  private stdout: Buffer[] | null = null;
  private stdoutBytes = 0;
  private midLine = false;
  private ringing = false;

  constructor(
    private readonly home: Home,
    private readonly run: RunRow,
  ) {
    this.log = home.logFile(run);
  }

  /**
   * Gives the writing ends for stdout and stderr. They are real pipes, since scripts write to `/dev/stderr`: that
   * fails on the sockets that Node would make, and truncates a file.
   */
  openPipes(env: Environment): number[] {
    // One character stands for one byte, so that output which is no text passes unchanged.
    const secrets = secretsOf(Object.entries(env)).map(({ name, value }) => ({
      name,
      value: Buffer.from(value).toString("latin1"),
    }));
    const folder = makePrivateDirectory(this.home.dataDir(this.run));
    const paths = ["stdout", "stderr"].map((name) => join(folder, `${name}.${process.pid}.pipe`));
    makeFifos(...paths);
    this.stdout = [];
    return paths.map((path, index) => {
      const reader = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK);
      const writer = openSync(path, constants.O_WRONLY);
      rmSync(path);
      const redactor = new Redactor(secrets);
      // The start of what may be a secret waits for the next chunk.
      let held = "";
      const pass = (length: number): void => {
        const chunk = Buffer.from(redactor.text(held.slice(0, length)), "latin1");
        held = held.slice(length);
        if (chunk.length > 0) this.append(chunk);
        if (index === 0) this.keep(chunk, redactor.names);
      };
      const pipe = new Socket({ fd: reader, writable: false }).setEncoding("latin1").on("data", (text: string) => {
        held += text;
        pass(redactor.settledLength(held));
      });
      this.flushes.push(() => pass(held.length));
      this.drained.push(once(pipe, "close"));
      return writer;
    });
  }

  /** A line of orcr's own. */
  note(text: string): void {
    this.append(Buffer.from(`${this.midLine ? "\n" : ""}[orcr ${isoTime(Date.now())}] ${printable(text)}\n`));
  }

  /** To be called when the command's processes are gone. */
  async finish(): Promise<void> {
    await settlesWithin(Promise.all(this.drained), DRAIN_MS);
    for (const flush of this.flushes) flush();
    const file = stdoutFile(this.home, this.run, this.run.execution);
    rmSync(stdoutFile(this.home, this.run, this.run.execution - 1), { force: true });
    if (this.stdout) writePrivateFile(file, Buffer.concat(this.stdout).toString());
  }

  private keep(chunk: Buffer, redacted: string[]): void {
    this.redacted = redacted;
    this.stdoutBytes += chunk.length;
    if (this.stdoutBytes > LIMITS.run_output_bytes) this.stdout = null;
    else this.stdout?.push(chunk);
  }

  private append(chunk: Buffer): void {
    try {
      const size = statSync(this.log, { throwIfNoEntry: false })?.size;
      if (size === undefined) makePrivateDirectory(this.home.dataDir(this.run));
      else if (size + chunk.length > LIMITS.run_log_bytes) renameSync(this.log, olderPart(this.log));
      appendFileSync(this.log, chunk, { mode: 0o600 });
    } catch {
      // A full disk costs the log a part, and must not cost the run its work.
    }
    this.midLine = chunk.at(-1) !== NEWLINE;
    if (this.ringing) return;
    this.ringing = true;
    setTimeout(() => {
      this.ringing = false;
      ring(this.home.bell);
    }, RING_MS);
  }
}
