import { execFile } from "node:child_process";
import { basename } from "node:path";
import { OrcrError } from "../../contract/errors.js";
import { minimalEnvironment } from "../../os/detach.js";
import { type Environment, filterEnvironment } from "../../os/environment.js";
import { afterAttending } from "../../os/time.js";
import { CALL_DEADLINE_MS, type DriverOptions } from "./driver.js";

export interface Outcome {
  ok: boolean;
  stdout: string;
  stderr: string;
}

/** Runs the host's program to its end. One that can't start or overruns the deadline is `host_unavailable`. */
export function runHost(options: DriverOptions, args: string[], env: Environment, input = ""): Promise<Outcome> {
  const { program, deadlineMs: timeout = CALL_DEADLINE_MS } = options;
  const name = basename(program);
  return new Promise((resolve, reject) => {
    const limits = { killSignal: "SIGKILL", maxBuffer: 2 ** 25 } as const;
    const child = execFile(program, args, { cwd: "/", env, ...limits }, (error, stdout, stderr) => {
      callOff();
      if (!child.killed && typeof error?.code !== "string") return resolve({ ok: !error, stdout, stderr });
      const problem = child.killed ? `didn't answer within ${timeout} ms` : `can't be run (${error?.code})`;
      const hint = `Check that ${program} works, or use \`--host headless\`.`;
      reject(new OrcrError("host_unavailable", `${name} ${problem}.`, { hint }));
    });
    const callOff = afterAttending(timeout, () => {
      for (const pipe of [child.stdout, child.stderr]) pipe?.destroy();
      child.kill("SIGKILL");
    });
    // A program that exits without reading says why on stderr.
    child.stdin?.on("error", () => {}).end(input);
  });
}

const DESCRIBES_TERMINAL = /^(TERM|COLORTERM|TERM_PROGRAM|TERMINFO|TERMINFO_DIRS|LC_CTYPE)$/;

/** For a client that draws on the caller's terminal. It has none of the variables that point at the caller's own host. */
export function viewerEnvironment(env: Environment): Environment {
  return { ...minimalEnvironment(env), ...filterEnvironment(env, (name) => DESCRIBES_TERMINAL.test(name)) };
}
