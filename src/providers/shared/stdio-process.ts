import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import { tailOf } from "../../contract/clip.js";
import { messageOf } from "../../contract/errors.js";
import { messageReader } from "../../os/json/printed.js";
import { onLines } from "../../os/lines.js";
import { adoptChild, signal } from "../../os/processes/family.js";
import { settlesWithin } from "../../os/time.js";
import { type Exit, STDERR_TAIL_CHARS } from "./endings.js";
import type { Installation } from "./provider.js";

/** How long to wait for output after the exit. The wait runs out only if a child has inherited the pipes. */
const DRAIN_MS = 200;
const STOP_STEP_MS = 1000;

/** A provider's process, speaking one JSON document a line in both directions. */
export class StdioProcess {
  /** Resolves after the last record has been handed over. Never rejects. */
  readonly exited: Promise<Exit>;
  private readonly child: ChildProcessWithoutNullStreams;
  private suspended = false;

  /** `onRecord` gets each JSON object on stdout that has one of the `keys`. Banners and logs are skipped. */
  constructor({ command, cwd, env }: Installation, args: string[], keys: string[], onRecord: (record: object) => void) {
    const [program = "", ...leading] = command;
    // A session of its own keeps terminal signals away, and marks its descendants for the final clean-up.
    const child = spawn(program, [...leading, ...args], { cwd, env, detached: true });
    this.child = child;
    adoptChild(child, env);
    let stderr = "";
    let fault: string | undefined;

    const recordsIn = messageReader(keys);
    const onLine = (line: string): void => {
      for (const record of recordsIn(line)) onRecord(record);
    };
    onLines(child.stdout, onLine, (thrown) => {
      fault = `wrote output that orcr can't read (${messageOf(thrown)})`;
      child.stdout.destroy();
      child.kill("SIGKILL");
    });
    // With its output closed it can never give an outcome.
    child.stdout.on("end", async () => {
      if (await settlesWithin(this.exited, STOP_STEP_MS)) return;
      fault = "closed its output";
      child.kill("SIGKILL");
    });
    child.stderr.setEncoding("utf8").on("data", (text: string) => {
      stderr = tailOf(stderr + text, STDERR_TAIL_CHARS);
    });
    // A write to a dead process fails; the exit tells why.
    child.stdin.on("error", () => {});

    this.exited = new Promise((resolve) => {
      const closed = new Promise((done) => child.once("close", done));
      child.once("error", (error) => resolve({ how: `could not start (${error.message})`, code: null, stderr }));
      child.once("exit", async (code, killer) => {
        await settlesWithin(closed, DRAIN_MS);
        // Timers run before reads, so on a busy machine give the pipes one more turn.
        await new Promise(setImmediate);
        for (const pipe of [child.stdin, child.stdout, child.stderr]) pipe.destroy();
        const how = fault ?? (killer ? `was killed by ${killer}` : `exited with code ${code}`);
        resolve({ how, code, stderr: stderr.trim() });
      });
    });
  }

  write(record: unknown): void {
    this.child.stdin.write(`${JSON.stringify(record)}\n`);
  }

  endInput(): void {
    this.child.stdin.end();
  }

  /** Pauses its process group until `stop`. Its tools have process groups of their own, and keep running. */
  suspend(): void {
    this.suspended = true;
    this.signalGroup("SIGSTOP");
  }

  /** Ends its process group at once, which leaves it no chance to tidy up. */
  kill(): void {
    this.signalGroup("SIGKILL");
  }

  /** Closes stdin, then sends SIGTERM, then SIGKILL. `busy` skips the wait for it to exit by itself. */
  async stop({ busy }: { busy: boolean }): Promise<void> {
    this.endInput();
    if (!busy && (await settlesWithin(this.exited, STOP_STEP_MS))) return;
    for (const name of ["SIGTERM", "SIGKILL"] as const) {
      this.child.kill(name);
      if (this.suspended) this.signalGroup("SIGCONT");
      if (await settlesWithin(this.exited, STOP_STEP_MS)) return;
    }
  }

  private signalGroup(name: NodeJS.Signals): void {
    const { pid, exitCode, signalCode } = this.child;
    if (pid !== undefined && exitCode === null && signalCode === null) signal(-pid, name);
  }
}
