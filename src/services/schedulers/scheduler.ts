import { spawnSync } from "node:child_process";
import { OrcrError } from "../../contract/errors.js";
import type { Environment } from "../../os/environment.js";
import { locate } from "../../os/executable.js";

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

/** A service of the system that starts programs on time, also after a restart. Doing a thing twice does no harm. */
export interface Scheduler {
  isAvailable(job: Job): boolean;
  entries(job: Job): Entry[];
  /** It must be quick, since every `loop create` asks. */
  isInstalled(job: Job): boolean;
  install(job: Job, warn: (message: string) => void): void;
  uninstall(job: Job): void;
}

const PROGRAM_MS = 20_000;

interface Reply {
  ok: boolean;
  stdout: string;
  stderr: string;
}

export function ask({ env }: Job, command: string[], input = ""): Reply {
  const [program, ...args] = locate(command, env) ?? [];
  if (program === undefined) return { ok: false, stdout: "", stderr: `${command[0]} is not installed.` };
  // In latin1 a crontab's bytes come back as they were, whatever their encoding.
  const { status, stdout, stderr, error } = spawnSync(program, args, {
    env: { ...env, LC_ALL: "C" },
    input: Buffer.from(input, "latin1"),
    timeout: PROGRAM_MS,
    killSignal: "SIGKILL",
  });
  return {
    ok: status === 0,
    stdout: stdout?.toString("latin1") ?? "",
    stderr: `${stderr ?? ""}${error?.message ?? ""}`,
  };
}

export function demand(job: Job, command: string[], input?: string): void {
  const reply = ask(job, command, input);
  if (!reply.ok) throw refusal(command, reply);
}

export function refusal(command: string[], { stderr }: Reply): OrcrError {
  return new OrcrError("host_unavailable", `\`${command.join(" ")}\` failed: ${stderr.trim().slice(0, 500)}`, {
    hint: "Pick another --scheduler, or set it up yourself from: orcr tick --print",
    retryable: false,
  });
}
