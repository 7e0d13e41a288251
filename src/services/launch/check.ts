import { tailOf } from "../../contract/clip.js";
import { OrcrError } from "../../contract/errors.js";
import { LIMITS } from "../../contract/limits.js";
import type { Environment } from "../../os/environment.js";
import { runProgram } from "../../os/run.js";

const TAIL_CHARS = 4000;

interface Conditions {
  cwd: string;
  /** It has a launch token, by which the check and all that it starts are stopped. */
  env: Environment;
  limitMs?: number;
  /** For a check outside any attempt, which no sweep would find if this process were killed. */
  tethered?: boolean;
}

/** Runs the caller's own shell command with the answer on its stdin, and gives why it failed, or null. */
export async function runCheck(command: string, answer: string, conditions: Conditions): Promise<string | null> {
  const { limitMs: timeoutMs = LIMITS.check_ms, ...options } = conditions;
  let output = "";
  const { ok, ending, timedOut, startError } = await runProgram(["/bin/sh", "-c", command], {
    ...options,
    timeoutMs,
    input: answer,
    detached: true,
    onOutput: (text) => {
      output = tailOf(output + text, TAIL_CHARS);
    },
  });
  if (startError) {
    const hint = "The agent may have removed its working directory. `orcr agent logs` has its answer.";
    const message = `The check could not be started in ${options.cwd}: spawn /bin/sh ${startError}`;
    throw new OrcrError("agent_failed", message, { hint });
  }
  return ok ? null : `The check \`${command}\` ${ending}.\n${timedOut ? "" : output}`.trim();
}
