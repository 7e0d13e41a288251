import { type ChildProcess, type ExecFileException, execFile, spawnSync } from "node:child_process";
import { addAbortListener } from "node:events";
import { Readable } from "node:stream";
import type { ExecaError, Options } from "execa";
import type { Environment } from "./environment.js";
import { settlesWithin } from "./time.js";

const MAX_OUTPUT = 2 ** 28;
const DRAIN_MS = 200;

/** Runs its arguments, and kills its process group when descriptor 3 closes, as it does however this process dies. */
const TETHER = ["/bin/sh", "-c", '( (read _ <&3; kill -9 0) >/dev/null 2>&1 & ); exec "$@" 3<&-', "sh"];

export interface RunOptions extends Pick<Options, "input"> {
  env: Environment;
  timeoutMs: number;
  cwd?: string;
  encoding?: "latin1";
  signal?: AbortSignal | undefined;
  /** Gives it a session of its own. At the timeout it is then left to the caller, who stops its whole `ProcessFamily`. */
  detached?: boolean;
  /** With `detached`: kills its process group when it exits, or when this process dies. */
  tethered?: boolean | undefined;
  /** Streams stdout and stderr instead of collecting them. The result then doesn't wait for background children. */
  onOutput?: (text: string) => void;
  /** Sends stdout to /dev/null. */
  ignoresStdout?: boolean;
  onSpawn?: (child: ChildProcess) => void;
}

export interface Output {
  ok: boolean;
  stdout: string;
  stderr: string;
}

export interface RunResult extends Output {
  exitCode: number | null;
  /** How it ended, to follow its name in a message: "exited with code 3". */
  ending: string;
  timedOut: boolean;
  /** Why it could not be started, such as `ENOENT`. */
  startError: string | null;
}

/** Runs a program to its end, with no shell and only the given environment. A failure is a result, never thrown. */
export async function runProgram(argv: string[], options: RunOptions): Promise<RunResult> {
  const { timeoutMs, signal, tethered, ignoresStdout, onOutput, onSpawn, ...passed } = options;
  const { execa } = await import("execa");
  const [program = "", ...args] = tethered ? [...TETHER, ...argv] : argv;
  const child = execa(program, args, {
    cwd: "/",
    maxBuffer: MAX_OUTPUT,
    ...passed,
    stdio: [
      passed.input === undefined ? "ignore" : "pipe",
      ignoresStdout ? "ignore" : "pipe",
      "pipe",
      tethered ? "pipe" : "ignore",
    ],
    buffer: !onOutput,
    extendEnv: false,
    stripFinalNewline: false,
    cleanup: false,
  });
  const closed = child.catch((error: ExecaError) => error);
  const exited = new Promise((resolve) => child.once("exit", resolve)).then(() => child.stdio[3]?.destroy());
  onSpawn?.(child);
  if (onOutput) for (const pipe of [child.stdout, child.stderr]) pipe?.setEncoding("utf8").on("data", onOutput);

  // execa's own timeout and cancelSignal would go on waiting for a grandchild that has inherited a pipe.
  using _listener = signal && addAbortListener(signal, () => killWithPipes(child));
  const timedOut = !(await settlesWithin(onOutput ? Promise.race([exited, closed]) : closed, timeoutMs));
  if (timedOut && !passed.detached) killWithPipes(child);
  const isClosed = !timedOut && (!onOutput || (await settlesWithin(closed, DRAIN_MS)));
  const result: Partial<ExecaError> = isClosed ? ((await closed) as ExecaError) : {};
  const startError = child.pid === undefined ? (result.code ?? "unknown") : null;
  return {
    ok: child.exitCode === 0 && !timedOut && !signal?.aborted && !result.isMaxBuffer,
    stdout: String(result.stdout ?? ""),
    stderr: String(result.stderr ?? ""),
    ...endingOf(child, timedOut ? timeoutMs : null, startError),
  };
}

export interface QuickOptions extends Pick<RunOptions, "env" | "timeoutMs" | "encoding" | "signal"> {
  /** If an iterable throws, the program is killed and the call throws the same. */
  input?: string | Buffer | Iterable<string | Buffer>;
}

/** Like `runProgram`, for git and the pane hosts. It does without execa, whose loading would add 25 ms to each turn. */
export async function runQuickProgram([program = "", ...args]: string[], options: QuickOptions): Promise<RunResult> {
  const { env, timeoutMs, encoding = "utf8", signal, input = "" } = options;
  let child!: ChildProcess;
  const closed = new Promise<{ error: ExecFileException | null; stdout: string; stderr: string }>((resolve) => {
    child = execFile(program, args, { cwd: "/", env, encoding, maxBuffer: MAX_OUTPUT }, (error, stdout, stderr) =>
      resolve({ error, stdout, stderr: Buffer.from(stderr, encoding).toString() }),
    );
  });
  // A program that exits without reading says why on stderr.
  const stdin = child.stdin?.on("error", () => {});
  const source =
    typeof input === "string" || Buffer.isBuffer(input) ? null : Readable.from(input, { objectMode: false });
  if (!source) stdin?.end(input);
  else if (stdin) source.on("error", () => killWithPipes(child)).pipe(stdin);
  using _listener = signal && addAbortListener(signal, () => killWithPipes(child));
  const timedOut = !(await settlesWithin(closed, timeoutMs));
  if (timedOut) killWithPipes(child);
  if (source?.errored) throw source.errored;
  source?.destroy();
  const { error = null, stdout = "", stderr = "" } = timedOut ? {} : await closed;
  const startError = child.pid === undefined ? String(error?.code) : null;
  const ok = error === null && !timedOut && !signal?.aborted;
  return { ok, stdout, stderr, ...endingOf(child, timedOut ? timeoutMs : null, startError) };
}

function endingOf(
  { exitCode, signalCode }: Pick<ChildProcess, "exitCode" | "signalCode">,
  overranMs: number | null,
  startError: string | null,
): Omit<RunResult, keyof Output> {
  const exit = signalCode ? `was killed by ${signalCode}` : `exited with code ${exitCode}`;
  const ending =
    overranMs !== null ? `ran for over ${overranMs} ms` : startError ? `can't be run (${startError})` : exit;
  return { exitCode, ending, timedOut: overranMs !== null, startError };
}

/** Closes its pipes too, so that nothing waits for a grandchild that has inherited one. */
function killWithPipes(child: Pick<ChildProcess, "kill" | "stdio">): void {
  child.kill("SIGKILL");
  for (const pipe of child.stdio) pipe?.destroy();
}

/**
 * For the short programs on the way to a verb's answer: mkfifo, ps and bubblewrap's trial. It does without execa,
 * whose loading would add 25 ms of CPU to a process that starts in 75.
 */
export function runProgramSync([program = "", ...args]: string[], env: Environment, timeout?: number): Output {
  const limits = { timeout, killSignal: "SIGKILL", maxBuffer: MAX_OUTPUT } as const;
  const { status, stdout, stderr, error } = spawnSync(program, args, { cwd: "/", env, encoding: "utf8", ...limits });
  const ok = status === 0;
  return {
    ok,
    stdout: stdout ?? "",
    stderr: stderr?.trim() || error?.message || (ok ? "" : `it exited with code ${status}`),
  };
}
