import { accessSync, constants } from "node:fs";
import { basename } from "node:path";
import { OrcrError, systemCode } from "../../contract/errors.js";
import { type Environment, filterEnvironment } from "../../os/environment.js";
import { minimalEnvironment, ROLE_VARIABLE } from "../../os/processes/programs.js";
import { type Output, runQuickProgram } from "../../os/run.js";
import { CALL_DEADLINE_MS, type DriverOptions, type PaneRequest } from "./driver.js";

/** Runs the host's program to its end. One that can't start or overruns the deadline is `host_unavailable`. */
export async function runHost(options: DriverOptions, args: string[], env: Environment, input = ""): Promise<Output> {
  const { program, deadlineMs: timeoutMs = CALL_DEADLINE_MS } = options;
  const { ok, stdout, stderr, ending, ...end } = await runQuickProgram([program, ...args], { env, input, timeoutMs });
  if (!end.timedOut && !end.startError) return { ok, stdout, stderr };
  const problem = end.timedOut ? `didn't answer within ${timeoutMs} ms` : ending;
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
export function paneCommand({ cwd, argv }: Pick<PaneRequest, "cwd" | "argv">): string[] {
  try {
    accessSync(`${cwd}/`, constants.X_OK);
  } catch (thrown) {
    throw new OrcrError("invalid_input", `Can't enter the directory ${cwd} (${systemCode(thrown)}).`, {
      hint: "Give --cwd a directory that exists.",
    });
  }
  return ["/bin/sh", "-c", `unset ${ROLE_VARIABLE}; cd "$1" && shift && exec "$@"`, "orcr", cwd, ...argv];
}
