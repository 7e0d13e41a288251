import { OrcrError } from "../../contract/errors.js";
import { type Environment, filterEnvironment } from "../../os/environment.js";
import { isUnder, realPathOf } from "../../os/files.js";
import { type QuickOptions, type RunResult, runProgram, runQuickProgram } from "../../os/run.js";

const DEADLINE_MS = 60_000;
/** Set inside a git hook. If orcr passed them on, every git command would act on the hook's checkout. */
const LOCATES_CHECKOUT = /^GIT_(DIR|WORK_TREE|IMPLICIT_WORK_TREE|COMMON_DIR|INDEX_FILE|PREFIX)$/;
const NO_PROGRAMS = ["core.hooksPath=/dev/null", "core.fsmonitor=false", "gc.auto=0", "maintenance.auto=false"];

export function withoutGitLocation(env: Environment): Environment {
  return filterEnvironment(env, (name) => !LOCATES_CHECKOUT.test(name));
}

/** orcr runs git outside any sandbox, so it must not find it in a folder that an agent may write. */
export function withoutPathIn(folders: string[], env: Environment): Environment {
  const isOutside = (entry: string): boolean => !folders.some((folder) => isUnder(realPathOf(entry), folder));
  return folders.length === 0 ? env : { ...env, PATH: searchPath(env, isOutside) };
}

/** `npm run` puts a project's own folders on the PATH, which are left out as well. */
function searchPath({ PATH = "/usr/bin:/bin" }: Environment, keep: (entry: string) => boolean = () => true): string {
  const entries = PATH.split(":").filter((entry) => entry.startsWith("/") && !entry.includes("/node_modules/"));
  // An empty PATH would mean the current folder.
  return entries.filter(keep).join(":") || "/dev/null";
}

type RunOptions = Partial<Omit<QuickOptions, "env">>;

interface Settings {
  /** They come before each command, such as `--git-dir=…`. */
  options?: string[];
  /** Unlike those of the environment, these may say where the repository is. Undefined unsets one. */
  variables?: Partial<Environment>;
  signal?: AbortSignal | undefined;
}

/** Runs git in one place, with no hook and no prompt. */
export class Git {
  constructor(
    readonly cwd: string,
    private readonly env: Environment,
    private readonly settings: Settings = {},
  ) {}

  /** A copy with more options and variables, and perhaps in another folder. */
  with({ cwd = this.cwd, options = [], variables, signal }: Settings & { cwd?: string }): Git {
    const own = this.settings;
    return new Git(cwd, this.env, {
      options: [...(own.options ?? []), ...options],
      variables: { ...own.variables, ...variables },
      signal: signal ?? own.signal,
    });
  }

  /** A copy with these settings, over those of any config file. */
  configured(settings: [key: string, value: string][]): Git {
    // A key may have an equals sign, which `-c` would take for the start of its value.
    const named = settings.map(([key, value], at) => ({
      key,
      value,
      name: `ORCR_GIT_${(this.settings.options?.length ?? 0) + at}`,
    }));
    const variables = Object.fromEntries(named.map(({ name, value }) => [name, value]));
    return this.with({ options: named.map(({ key, name }) => `--config-env=${key}=${name}`), variables });
  }

  /** Gives the command's stdout, or throws a `GitError` with git's message. */
  async run(args: string[], options: RunOptions = {}): Promise<string> {
    return outputOf(args, await this.outcome(args, options)).replace(/\n$/, "");
  }

  /** Like `run`, but gives null if the command fails. */
  attempt(args: string[], options?: RunOptions): Promise<string | null> {
    return this.run(args, options).catch((thrown: unknown) =>
      thrown instanceof GitError ? null : Promise.reject(thrown),
    );
  }

  /** The fields that a command with `-z` prints, with one character for each byte. */
  async fields(args: string[], options: RunOptions = {}): Promise<string[]> {
    return fieldsOf(outputOf(args, await this.outcome(args, { ...options, encoding: "latin1" })));
  }

  /** For a command whose exit code is an answer. */
  async outcome(args: string[], options: RunOptions = {}): Promise<RunResult> {
    const { argv, env } = this.command(args);
    const { signal } = this.settings;
    signal?.throwIfAborted();
    const result = await runQuickProgram(argv, { env, timeoutMs: DEADLINE_MS, signal, ...options });
    signal?.throwIfAborted();
    if (result.startError !== "ENOENT") return result;
    throw new OrcrError("integration_missing", "git is not on the PATH.", { hint: "Install git 2.31 or later." });
  }

  /** Like `run`, in a session of its own, so that the command finishes even if orcr is killed. */
  async runDetached(args: string[], timeoutMs: number): Promise<void> {
    const { argv, env } = this.command(args);
    let stderr = "";
    // When it is streamed, nothing waits for a filter that has outlived git.
    const onOutput = (text: string): void => {
      stderr += text;
    };
    outputOf(args, { ...(await runProgram(argv, { env, timeoutMs, detached: true, onOutput })), stderr });
  }

  private command(args: string[]): { argv: string[]; env: Environment } {
    const { options = [], variables } = this.settings;
    const quiet = { GIT_TERMINAL_PROMPT: "0", GIT_OPTIONAL_LOCKS: "0", PATH: searchPath(this.env) };
    return {
      argv: ["git", "-C", this.cwd, ...NO_PROGRAMS.flatMap((setting) => ["-c", setting]), ...options, ...args],
      env: { ...withoutGitLocation(this.env), ...quiet, ...variables } as Environment,
    };
  }
}

export function fieldsOf(output: string): string[] {
  return output.split("\0").slice(0, -1);
}

export function outputOf(args: string[], { ok, stdout, stderr, ending }: RunResult): string {
  if (ok) return stdout;
  throw new GitError(stderr.trim() || `git ${args[0]} ${ending}`);
}

export class GitError extends OrcrError {
  constructor(message: string) {
    super("invalid_state", message, { hint: "That is git's own message. Mend what it names, and try again." });
  }
}
