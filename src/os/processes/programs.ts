import { type SpawnSyncOptions, spawn, spawnSync } from "node:child_process";
import { closeSync, openSync, readSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Duplex } from "node:stream";
import { type Environment, filterEnvironment } from "../environment.js";
import { makePrivateDirectory } from "../files.js";
import type { Home } from "../home.js";
import { ignoreErrors } from "../ignore-errors.js";

/** Set by the loader: the directory of the built files. */
declare const ORCR_DIST: string;

export function distPath(file: string): string {
  return join(ORCR_DIST, file);
}

/** The argv that runs one of orcr's programs. Each `main.ts` is one, named after its folder; the CLI is `orcr`. */
export function ownProgram(name: string): string[] {
  // Without `--`, Node would take an `--env-file` among the program's arguments for itself.
  return [process.execPath, "--", distPath(`${name}.cjs`)];
}

/** Set by the build, from package.json. */
declare const ORCR_VERSION: string;

export function orcrVersion(): string {
  return ORCR_VERSION;
}

/** Set on orcr's own processes. Its value identifies the process, and a `ProcessFamily` leaves such a one alone. */
export const ROLE_VARIABLE = "ORCR_ROLE";

/** How a worker is named among the processes, so that only it is ever signalled. */
export function roleOf({ kind, token }: { kind: string; token: string }): string {
  return `${kind}:${token}`;
}

/**
 * For a shell of orcr's, in its environment and as an argument. macOS hides a shell's environment, and the process table
 * takes an argument of this form for a variable there.
 */
export function roleArgument(role: string): string {
  return `${ROLE_VARIABLE}=${role}`;
}

const KEPT = /^(HOME|PATH|USER|LOGNAME|LANG|LC_ALL|TMPDIR|TZ)$/;

/** What an orcr process needs of its starter's environment: no key, no identity, no launch token. */
export function minimalEnvironment(env: Environment): Environment {
  return filterEnvironment(env, (name) => KEPT.test(name));
}

/** The environment of the orcr processes that a process with this one starts. */
export function ownEnvironmentOf(home: Home, env: Environment): Environment {
  return { ...minimalEnvironment(env), ORCR_HOME: home.root };
}

/**
 * Starts one of orcr's own processes so that it outlives its starter, and returns its pid, or null if it can't be
 * started. It goes through a shell that forks and exits, because providers kill the whole tree under a tool call. The
 * shell gets `argv` as arguments and never reads them as code.
 */
export function detach(argv: string[], role: string, env: Environment, stderrFile?: string): number | null {
  using stderr = stderrFile === undefined ? null : openToAppend(stderrFile);
  const options: SpawnSyncOptions & { detached: boolean } = {
    cwd: "/",
    env: { ...env, [ROLE_VARIABLE]: role },
    detached: true,
    stdio: ["ignore", "pipe", stderr?.fd ?? "ignore"],
  };
  // Not execa: its synchronous call refuses `detached`, and loading it would add 25 ms to each verb that starts a turn.
  const { stdout } = spawnSync("/bin/sh", ["-c", '"$@" >/dev/null & echo $!', roleArgument(role), ...argv], options);
  return Number(String(stdout)) || null;
}

/** A held process gets this as its last argument, and a pipe from its starter as that descriptor. */
const HELD = { argument: "--held", fd: 3 };

export interface HeldProcess {
  release(): void;
  /** It exits, as it also does if its starter dies first. */
  dismiss(): void;
}

/** Like `detach`, but the process goes no further than `isReleased` until it is told to. */
export function detachHeld(argv: string[], role: string, env: Environment, stderrFile: string): HeldProcess | null {
  using stderr = openToAppend(stderrFile);
  if (!stderr) return null;
  const shell = spawn("/bin/sh", ["-c", '"$@" &', roleArgument(role), ...argv, HELD.argument], {
    cwd: "/",
    env: { ...env, [ROLE_VARIABLE]: role },
    detached: true,
    stdio: ["ignore", "ignore", stderr.fd, "pipe"],
  }).on("error", () => {});
  if (shell.pid === undefined) return null;
  // If it has died, the sweep finds that it never claimed its work.
  const pipe = (shell.stdio[HELD.fd] as Duplex).on("error", () => {});
  return { release: () => pipe.end("\n"), dismiss: () => pipe.destroy() };
}

/** In a held process, waits for its starter's word. Any other process may go on at once. */
export function isReleased(): boolean {
  if (process.argv.at(-1) !== HELD.argument) return true;
  const length = readSync(HELD.fd, Buffer.alloc(1));
  closeSync(HELD.fd);
  return length > 0;
}

/** Null if it can't be opened, as on a full disk, which must not keep the process from starting. */
function openToAppend(file: string): (Disposable & { fd: number }) | null {
  ignoreErrors(() => makePrivateDirectory(dirname(file)));
  const fd = ignoreErrors(() => openSync(file, "a", 0o600));
  return fd === undefined ? null : { fd, [Symbol.dispose]: () => closeSync(fd) };
}
