import { spawn } from "node:child_process";
import { once } from "node:events";
import { tailOf } from "../../contract/clip.js";
import { messageOf, OrcrError } from "../../contract/errors.js";
import { LIMITS } from "../../contract/limits.js";
import { settlesWithin } from "../../os/time.js";
import type { Launch } from "../../providers/session.js";

const TAIL_CHARS = 4000;
const DRAIN_MS = 200;

/**
 * Runs the caller's own shell command with the answer on its stdin, and gives why it failed, or null. It carries the
 * launch token, so a kill, a timeout or the turn's end stops it and all that it started.
 */
export async function runCheck(command: string, answer: string, { cwd, env }: Launch): Promise<string | null> {
  const child = spawn("/bin/sh", ["-c", command], { cwd, env, detached: true });
  let output = "";
  for (const stream of [child.stdout, child.stderr]) {
    stream.setEncoding("utf8").on("data", (text: string) => {
      output = tailOf(output + text, TAIL_CHARS);
    });
  }
  // A check need not read the answer.
  child.stdin.on("error", () => {}).end(answer);
  const closed = new Promise((resolve) => child.once("close", resolve));
  const exited = once(child, "exit");
  if (!(await settlesWithin(exited, LIMITS.check_ms)))
    return `The check \`${command}\` ran for over ${LIMITS.check_ms} ms.`;
  const [code, signal] = await exited.catch((thrown: unknown) => {
    throw new OrcrError("agent_failed", `The check could not be started in ${cwd}: ${messageOf(thrown)}`, {
      hint: "The agent may have removed its working directory. `orcr agent logs` has its answer.",
    });
  });
  if (code === 0) return null;
  await settlesWithin(closed, DRAIN_MS);
  return `The check \`${command}\` ${signal ? `was killed by ${signal}` : `exited with code ${code}`}.\n${output}`.trim();
}
