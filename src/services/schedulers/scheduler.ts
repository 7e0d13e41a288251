import { OrcrError } from "../../contract/errors.js";
import type { Environment } from "../../os/environment.js";
import { findProgram } from "../../os/executable.js";
import { type Output, runProgram } from "../../os/run.js";

/** The command that is to run each minute, for one ORCR_HOME. */
export interface Job {
  /** Such as `orcr-tick`. */
  name: string;
  argv: string[];
  orcrHome: string;
  userHome: string;
  /** The caller's, in which the scheduler's own programs run. */
  env: Environment;
}

interface Entry {
  /** Null for a line of the user's crontab. */
  path: string | null;
  content: string;
}

/** A service of the system that starts programs on time, also after a restart. Each method is idempotent. */
export interface Scheduler {
  isAvailable(job: Job): Promise<boolean>;
  entries(job: Job): Entry[];
  /** It must be quick, since every `loop create` asks. */
  isInstalled(job: Job): Promise<boolean>;
  install(job: Job, warn: (message: string) => void): Promise<void>;
  uninstall(job: Job): Promise<void>;
}

const PROGRAM_MS = 20_000;

export async function tryCommand({ env }: Job, command: string[], input = ""): Promise<Output> {
  const argv = findProgram(command, env);
  if (!argv) return { ok: false, stdout: "", stderr: `${command[0]} is not installed.` };
  // In latin1 a crontab's bytes come back as they were, whatever their encoding.
  const { ok, stdout, stderr, ending } = await runProgram(argv, {
    env: { ...env, LC_ALL: "C" },
    input: Buffer.from(input, "latin1"),
    encoding: "latin1",
    timeoutMs: PROGRAM_MS,
  });
  return { ok, stdout, stderr: Buffer.from(stderr, "latin1").toString() || `it ${ending}` };
}

export async function runCommand(job: Job, command: string[], input?: string): Promise<void> {
  const reply = await tryCommand(job, command, input);
  if (!reply.ok) throw commandFailed(command, reply);
}

export function commandFailed(command: string[], { stderr }: Output): OrcrError {
  return new OrcrError("host_unavailable", `\`${command.join(" ")}\` failed: ${stderr.trim().slice(0, 500)}`, {
    hint: "Pick another --scheduler, or set it up yourself from: orcr tick --print",
    retryable: false,
  });
}
