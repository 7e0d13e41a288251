import { type ExecFileException, execFile } from "node:child_process";
import { accessSync, constants } from "node:fs";
import { basename } from "node:path";
import { promisify } from "node:util";
import { OrcrError, systemCode } from "../../contract/errors.js";
import { type Environment, filterEnvironment } from "../../os/environment.js";
import { minimalEnvironment, ROLE_VARIABLE } from "../../os/programs.js";
import { killWithPipes, type Output } from "../../os/run.js";
import { settlesWithin } from "../../os/time.js";
import { CALL_DEADLINE_MS, type DriverOptions, type PaneRequest } from "./driver.js";

/**
 * Runs the host's program to its end. One that can't start or overruns the deadline is `host_unavailable`. It does without
 * execa, whose loading would add 25 ms to `orcr status`.
 */
export async function runHost(options: DriverOptions, args: string[], env: Environment, input = ""): Promise<Output> {
  const { program, deadlineMs = CALL_DEADLINE_MS } = options;
  const running = promisify(execFile)(program, args, { cwd: "/", env, maxBuffer: 2 ** 25 });
  // A program that exits without reading says why on stderr.
  running.child.stdin?.on("error", () => {}).end(input);
  const ended = running.then((output) => ({ ...output, code: 0 })).catch((error: ExecFileException & Output) => error);
  let problem = `didn't answer within ${deadlineMs} ms`;
  if (await settlesWithin(ended, deadlineMs)) {
    const { code, stdout, stderr } = await ended;
    if (typeof code !== "string") return { ok: code === 0, stdout, stderr };
    problem = `can't be run (${code})`;
  }
  killWithPipes(running.child);
  throw new OrcrError("host_unavailable", `${basename(program)} ${problem}.`, {
    hint: `Check that ${program} works, or use \`--host headless\`.`,
  });
}

const DESCRIBES_TERMINAL = /^(TERM|COLORTERM|TERM_PROGRAM|TERMINFO|TERMINFO_DIRS|LC_CTYPE)$/;

/** For a client that draws on the caller's terminal. It has none of the variables that point at the caller's own host. */
export function viewerEnvironment(env: Environment): Environment {
  return { ...minimalEnvironment(env), ...filterEnvironment(env, (name) => DESCRIBES_TERMINAL.test(name)) };
}

/**
 * Wraps `argv` in a change of directory. Hosts quietly start a pane in $HOME when they can't enter its directory, so the
 * pane enters it itself, or exits. The shell gets the request as arguments and never reads them as code.
 */
export function paneCommand({ cwd, argv }: PaneRequest): string[] {
  try {
    accessSync(`${cwd}/`, constants.X_OK);
  } catch (thrown) {
    throw new OrcrError("invalid_input", `Can't enter the directory ${cwd} (${systemCode(thrown)}).`, {
      hint: "Give --cwd a directory that exists.",
    });
  }
  return ["/bin/sh", "-c", `unset ${ROLE_VARIABLE}; cd "$1" && shift && exec "$@"`, "orcr", cwd, ...argv];
}
