import { existsSync } from "node:fs";
import { join, relative } from "node:path";
import type { Worktree } from "../../contract/agent.js";
import { OrcrError } from "../../contract/errors.js";
import { mayEdit } from "../../contract/vocabulary.js";
import { editableFolders } from "../../core/rights/access.js";
import { confined, loadsProject, requireUnconfined } from "../../core/rights/rights.js";
import { isPresent, type Owner, ownerOf, type WorktreeSource } from "../../core/turns/worktree.js";
import { distrusting } from "../../git/shared/distrust.js";
import { Git, GitError, withoutPathIn } from "../../git/shared/git.js";
import type { Environment } from "../../os/environment.js";
import { isFile, realPathOf } from "../../os/files.js";
import type { AgentRow, AgentSettings } from "../../store/agents.js";
import type { Call } from "../runtime/call.js";
import { dispatch } from "../runtime/dispatch.js";
import type { Runtime } from "../runtime/runtime.js";
import { filterWarnings, remedyFor } from "./filters.js";

// What orcr asks git about a checkout.

interface Status {
  /** Null before the first commit. */
  head: string | null;
  dirty: boolean;
}

/** Records the `head` and `dirty` of the worktree that the agent works in, if any. What git can't tell is unknown. */
export async function recordWorktreeStatus(runtime: Runtime, agent: AgentRow): Promise<void> {
  const owner = ownerOf(runtime.store, agent);
  if (!owner || !isPresent(owner.worktree)) return;
  // A confined agent may have edited a filter in the worktree of one under bypass.
  const trusted = isTrusted(owner) && isTrusted(agent);
  const status = await gitIn(owner, runtime.ownEnvironment, trusted)
    .then((git) => readStatus(git, trusted))
    .catch(() => null);
  const { head, dirty } = { head: status?.head ?? owner.worktree.head, dirty: status?.dirty ?? null };
  if (head === owner.worktree.head && dirty === owner.worktree.dirty) return;
  // Cleanup may have taken the files away under git.
  dispatch(runtime, { type: "WorktreeChanged", id: owner.id, changes: { head, dirty }, ifPresent: true });
}

/** Looking inside a submodule runs git with that one's config, so it is done only on trust. */
export async function readStatus(git: Git, trusted: boolean): Promise<Status> {
  const submodules = `--ignore-submodules=${trusted ? "none" : "dirty"}`;
  const options = ["--porcelain=v2", "--branch", "--no-ahead-behind", "--untracked-files=normal", submodules];
  const status = await git.run(["status", ...options]);
  return { head: /^# branch\.oid ([0-9a-f]+)$/m.exec(status)?.[1] ?? null, dirty: /^[^#]/m.test(status) };
}

/** Tells git where the repository is, since the agent can rewrite the worktree's own `.git` file. */
export async function gitIn(owner: Owner, env: Environment, trusted = isTrusted(owner)): Promise<Git> {
  const { path } = owner.worktree;
  const git = gitAt(path, recordsOf(owner), env);
  return trusted ? git : (await distrusting(git)).git;
}

export function gitAt(workTree: string, gitDirectory: string, env: Environment): Git {
  return new Git(workTree, env, { variables: { GIT_DIR: gitDirectory, GIT_WORK_TREE: workTree } });
}

export function gitOf({ repository }: Worktree, env: Environment): Git {
  return new Git(repository, env, { options: [`--git-dir=${repository}`] });
}

/** Where git keeps the worktree's HEAD and index: a folder with the same name as the worktree. */
export function recordsOf({ id, worktree }: Owner): string {
  return join(worktree.repository, "worktrees", id);
}

/** orcr runs git outside any sandbox, and a filter may be a script that a confined agent has edited. */
export function isTrusted({ settings }: AgentRow): boolean {
  return settings.permissions === "bypass";
}

/** Finds the repository and its HEAD, or refuses. Nothing is made until the agent's turn starts. */
export async function findSource(
  call: Call,
  settings: AgentSettings,
  given: Environment,
  start?: string,
): Promise<WorktreeSource> {
  const { cwd, permissions } = settings;
  const caller = confined(call.caller);
  if (caller && !mayEdit(caller.settings.permissions)) requireUnconfined(call.caller, "add a branch and a worktree");
  const env = withoutPathIn(caller ? editableFolders(caller.settings) : [], given);
  try {
    const plain = new Git(cwd, env);
    const repository = await repositoryOf(plain);
    // A repository in a subfolder may be one that the caller made, with a config that runs its programs.
    if (caller && repository !== (await repositoryOf(new Git(caller.settings.cwd, env)).catch(() => null)))
      requireUnconfined(call.caller, "add a worktree to a repository other than the one that it works in");
    const { git: wary, filters } = permissions === "bypass" ? { git: plain, filters: [] } : await distrusting(plain);
    const git = caller ? wary : plain;
    const name = start ?? "HEAD";
    const [status, checkout, base] = await Promise.all([
      readStatus(git, caller === null),
      git.run(["rev-parse", "--show-toplevel"]),
      git.attempt(["rev-parse", "--verify", "--quiet", "--end-of-options", `${name}^{commit}`]),
    ]);
    if (base === null && start === undefined) throw unusable(`${cwd} has no commit yet`, "Make a first commit.");
    if (base === null || base.startsWith("^"))
      throw unusable(`--base ${name} names no commit`, "Give a branch, a tag or a commit. Fetch it first if need be.");
    const prefix = relative(checkout, cwd);
    if (prefix !== "" && (await git.attempt(["cat-file", "-t", `${base}:${prefix}`])) !== "tree")
      throw unusable(`${prefix}/ is not in ${name}`, `Commit it, or pass a --cwd that is in ${name}.`);
    const absent = loadsProject(settings) ? [] : await absentSubmodules(git, checkout);
    if (absent.length > 0)
      call.warn(
        `Below bypass orcr fetches no submodule, so run \`git submodule update --init\` for: ${absent.join(", ")}.`,
      );
    if (status.dirty && start === undefined)
      call.warn("The checkout is dirty. The worktree starts from HEAD, without its uncommitted changes.");
    if (filters.length > 0)
      call.warn(`Below bypass, a worktree is made without the repository's own git filters: ${filters.join(", ")}.`);
    for (const warning of await filterWarnings(git, base)) call.warn(warning);
    return { repository, checkout, base, prefix, folder: join(realPathOf(call.runtime.home.root), "worktrees") };
  } catch (thrown) {
    if (!(thrown instanceof GitError)) throw thrown;
    const hint = remedyFor(thrown.message) ?? "Start it in a git checkout, or pass one as --cwd.";
    throw unusable(`in ${cwd}, git says: ${thrown.message}`, hint);
  }
}

/** The submodules that the checkout at `top` declares. */
export async function submodulesOf(git: Git, top: string): Promise<{ name: string; path: string }[]> {
  const file = join(top, ".gitmodules");
  const listed =
    isFile(file) && (await git.attempt(["config", "-z", "--file", file, "--get-regexp", "^submodule\\..*\\.path$"]));
  return [...(listed || "").matchAll(/submodule\.(.*)\.path\n([^\0]*)\0/g)].map(([, name = "", path = ""]) => ({
    name,
    path,
  }));
}

async function absentSubmodules(git: Git, top: string): Promise<string[]> {
  const paths = (await submodulesOf(git, top)).map(({ path }) => path);
  return paths.filter((path) => existsSync(join(top, path)) && !existsSync(join(top, path, ".git")));
}

export function repositoryOf(git: Git): Promise<string> {
  return git.run(["rev-parse", "--path-format=absolute", "--git-common-dir"]);
}

function unusable(reason: string, hint: string): OrcrError {
  return new OrcrError("invalid_input", `Can't make a worktree: ${reason.replace(/\.$/, "")}.`, { hint });
}
