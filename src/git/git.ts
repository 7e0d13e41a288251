import { OrcrError } from "../contract/errors.js";
import { type Environment, filterEnvironment } from "../os/environment.js";
import { runProgram } from "../os/run.js";

const DEADLINE_MS = 60_000;
/** Set inside a git hook. If orcr passed them on, every git command would act on the hook's checkout. */
const LOCATES_CHECKOUT = /^GIT_(DIR|WORK_TREE|IMPLICIT_WORK_TREE|COMMON_DIR|INDEX_FILE|PREFIX)$/;
const NO_PROGRAMS = ["-c", "core.hooksPath=/dev/null", "-c", "core.fsmonitor=false"];

export function withoutGitLocation(env: Environment): Environment {
  return filterEnvironment(env, (name) => !LOCATES_CHECKOUT.test(name));
}

/** Runs git in one place, with no hook and no prompt. */
export class Git {
  /** `options` come before each command, such as `--git-dir=…`. */
  constructor(
    private readonly cwd: string,
    private readonly env: Environment,
    private readonly options: string[] = [],
  ) {}

  /** The filter drivers that the repository's own config defines, as against the user's or the system's. */
  async ownFilters(): Promise<string[]> {
    const pairs = (await this.run(["config", "--list", "--show-scope", "--name-only", "-z"])).matchAll(
      /(.*?)\0(.*?)\0/gs,
    );
    const keys = [...pairs].flatMap(([, scope, key = ""]) => (scope === "local" || scope === "worktree" ? key : []));
    return [...new Set(keys.flatMap((key) => /^filter\.(.*)\.\w+$/s.exec(key)?.[1] ?? []))];
  }

  /** A copy that runs no program named in the repository's config: no filter, and no fetch of a missing object. */
  async distrusting(): Promise<Git> {
    const blanks = (await this.ownFilters()).flatMap((name) =>
      ["clean", "smudge", "process", "required"].map((key) => `--config-env=filter.${name}.${key}=ORCR_BLANK`),
    );
    return new Git(this.cwd, { ...this.env, ORCR_BLANK: "", GIT_ALLOW_PROTOCOL: "" }, [...this.options, ...blanks]);
  }

  /** Gives the command's stdout, or throws a `GitError` with git's message. */
  async run(args: string[], limits: { timeoutMs?: number; signal?: AbortSignal } = {}): Promise<string> {
    const env = { ...withoutGitLocation(this.env), GIT_TERMINAL_PROMPT: "0", GIT_OPTIONAL_LOCKS: "0" };
    const argv = ["git", "-C", this.cwd, ...NO_PROGRAMS, ...this.options, ...args];
    const result = await runProgram(argv, { env, timeoutMs: DEADLINE_MS, ...limits });
    if (result.ok) return result.stdout.replace(/\n$/, "");
    if (result.startError === "ENOENT") {
      throw new OrcrError("integration_missing", "A worktree needs git, which is not on the PATH.", {
        hint: "Install git 2.31 or later.",
      });
    }
    throw new GitError(result.stderr.trim() || `git ${args[0]} ${result.ending}`);
  }

  /** Like `run`, but gives null if the command fails. */
  attempt(args: string[]): Promise<string | null> {
    return this.run(args).catch((thrown: unknown) => (thrown instanceof GitError ? null : Promise.reject(thrown)));
  }
}

export class GitError extends Error {}
