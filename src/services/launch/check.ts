import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import { once } from "node:events";
import { tailOf } from "../../contract/clip.js";
import { messageOf, OrcrError } from "../../contract/errors.js";
import { LIMITS } from "../../contract/limits.js";
import type { Environment } from "../../os/environment.js";
import { settlesWithin } from "../../os/time.js";

const TAIL_CHARS = 4000;
const DRAIN_MS = 200;

/** Runs `$0`, and kills its process group when descriptor 3 closes, as it does however this process dies. */
const TETHER = '( (read _ <&3; kill -9 0) >/dev/null 2>&1 & ); exec /bin/sh -c "$0" /bin/sh 3<&-';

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
  const { cwd, env, limitMs = LIMITS.check_ms, tethered } = conditions;
  const child = spawn("/bin/sh", tethered ? ["-c", TETHER, command] : ["-c", command], {
    cwd,
    env,
    detached: true,
    stdio: ["pipe", "pipe", "pipe", tethered ? "pipe" : "ignore"],
  }) as ChildProcessWithoutNullStreams;
  let output = "";
  for (const stream of [child.stdout, child.stderr]) {
    stream.setEncoding("utf8").on("data", (text: string) => {
      output = tailOf(output + text, TAIL_CHARS);
    });
  }
  // A check need not read the answer.
  child.stdin.on("error", () => {}).end(answer);
  child.once("exit", () => child.stdio[3]?.destroy());
  const closed = new Promise((resolve) => child.once("close", resolve));
  const exited = once(child, "exit");
  if (!(await settlesWithin(exited, limitMs))) return `The check \`${command}\` ran for over ${limitMs} ms.`;
  const [code, signal] = await exited.catch((thrown: unknown) => {
    throw new OrcrError("agent_failed", `The check could not be started in ${cwd}: ${messageOf(thrown)}`, {
      hint: "The agent may have removed its working directory. `orcr agent logs` has its answer.",
    });
  });
  if (code === 0) return null;
  await settlesWithin(closed, DRAIN_MS);
  return `The check \`${command}\` ${signal ? `was killed by ${signal}` : `exited with code ${code}`}.\n${output}`.trim();
}
