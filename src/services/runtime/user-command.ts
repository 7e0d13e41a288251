import { addAbortListener } from "node:events";
import { tailOf } from "../../contract/clip.js";
import { OrcrError } from "../../contract/errors.js";
import { LIMITS } from "../../contract/limits.js";
import { LAUNCH_VARIABLE } from "../../contract/variables.js";
import type { Environment } from "../../os/environment.js";
import { Home } from "../../os/home.js";
import { ProcessFamily, runInFamily } from "../../os/processes/family.js";

const TAIL_CHARS = 4000;

export interface CommandOptions {
  cwd: string;
  /** It has a launch token, by which the command and all that it starts are stopped. */
  env: Environment;
  input?: string;
  limitMs?: number;
  /** With this, all that has the token is stopped when it aborts, or when the command ends. */
  signal?: AbortSignal;
  /** For a command outside any attempt, which no sweep would find if this process were killed. */
  tethered?: boolean;
}

/** Runs the caller's own `--check` or `--setup` in a shell, and gives why it failed, or null. */
export async function runCommand(
  kind: "check" | "setup",
  command: string,
  { limitMs: timeoutMs = LIMITS[`${kind}_ms`], signal, ...options }: CommandOptions,
): Promise<string | null> {
  signal?.throwIfAborted();
  const family = new ProcessFamily(new Home(options.env), options.env[LAUNCH_VARIABLE] ?? "", { startedHere: true });
  using _listener = signal && addAbortListener(signal, () => void family.stop());
  let output = "";
  const { ok, ending, startError } = await runInFamily(["/bin/sh", "-c", command], {
    ...options,
    timeoutMs,
    onOutput: (text) => {
      output = tailOf(output + text, TAIL_CHARS);
    },
  }).finally(() => signal && family.stop());
  if (startError) {
    const hint = "The agent may have removed its working directory. `orcr agent logs` has its answer.";
    const message = `The ${kind} could not be started in ${options.cwd}: spawn /bin/sh ${startError}`;
    throw new OrcrError("agent_failed", message, { hint });
  }
  return ok ? null : `The ${kind} \`${command}\` ${ending}.\n${output}`.trim();
}
