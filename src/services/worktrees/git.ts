import { realpathSync } from "node:fs";
import { join } from "node:path";
import type { Worktree } from "../../contract/agent.js";
import { OrcrError } from "../../contract/errors.js";
import { mayEdit } from "../../contract/vocabulary.js";
import { confined, requireUnconfined } from "../../core/rights/rights.js";
import { isPresent, type Owner, ownerOf, type WorktreeSource } from "../../core/turns/worktree.js";
import { Git, GitError } from "../../git/git.js";
import type { Environment } from "../../os/environment.js";
import type { AgentRow, AgentSettings } from "../../store/agents.js";
import type { Call } from "../runtime/call.js";
import { dispatch } from "../runtime/dispatch.js";
import type { Runtime } from "../runtime/runtime.js";

// What orcr asks git about a checkout. The files that change one are checkout.ts and cleanup.ts.

interface Status {
  /** Null before the first commit. */
  head: string | null;
  dirty: boolean;
}

/** Records the `head` and `dirty` of the worktree that the agent works in, if any. What git can't tell is unknown. */
export async function recordWorktreeStatus(runtime: Runtime, agent: AgentRow): Promise<void> {
  const owner = ownerOf(runtime.store, agent);
  if (!owner || !isPresent(owner.worktree)) return;
  const status = await gitIn(owner, runtime.ownEnvironment)
    .then((git) => readStatus(git, isTrusted(owner)))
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
export async function gitIn(owner: Owner, env: Environment): Promise<Git> {
  const { path } = owner.worktree;
  const git = new Git(path, env, [`--git-dir=${recordsOf(owner)}`, `--work-tree=${path}`]);
  return isTrusted(owner) ? git : git.distrusting();
}

export function gitOf({ repository }: Worktree, env: Environment): Git {
  return new Git(repository, env, [`--git-dir=${repository}`]);
}

/** Where git keeps the worktree's HEAD and index: a folder with the same name as the worktree. */
export function recordsOf({ id, worktree }: Owner): string {
  return join(worktree.repository, "worktrees", id);
}

/** orcr runs git outside any sandbox, and a filter may be a script that a confined agent has edited. */
export function isTrusted({ settings }: Owner): boolean {
  return settings.permissions === "bypass";
}

/** Finds the repository and its HEAD, or refuses. Nothing is made until the agent's turn starts. */
export async function findSource(call: Call, settings: AgentSettings, env: Environment): Promise<WorktreeSource> {
  const { cwd, permissions } = settings;
  const caller = confined(call.caller);
  if (caller && !mayEdit(caller.settings.permissions)) requireUnconfined(call.caller, "add a branch and a worktree");
  try {
    const plain = new Git(cwd, env);
    const repository = await repositoryOf(plain);
    // A repository in a subfolder may be one that the caller made, with a config that runs its programs.
    if (caller && repository !== (await repositoryOf(new Git(caller.settings.cwd, env)).catch(() => null)))
      requireUnconfined(call.caller, "add a worktree to a repository other than the one that it works in");
    const git = caller ? await plain.distrusting() : plain;
    const [status, prefix, filters] = await Promise.all([
      readStatus(git, caller === null),
      git.run(["rev-parse", "--show-prefix"]),
      permissions === "bypass" ? [] : git.ownFilters(),
    ]);
    if (status.head === null) throw unusable(`${cwd} has no commit yet`, "Make a first commit.");
    if (prefix !== "" && (await git.attempt(["cat-file", "-t", `${status.head}:${prefix.slice(0, -1)}`])) !== "tree")
      throw unusable(`${prefix} is not in HEAD`, "Commit it, or pass a --cwd that is in HEAD.");
    if (status.dirty)
      call.warn("The checkout is dirty. The worktree starts from HEAD, without its uncommitted changes.");
    if (filters.length > 0)
      call.warn(`Below bypass, a worktree is made without the repository's own git filters: ${filters.join(", ")}.`);
    return { repository, base: status.head, prefix, folder: join(realpathSync(call.runtime.home.root), "worktrees") };
  } catch (thrown) {
    if (!(thrown instanceof GitError)) throw thrown;
    throw unusable(`in ${cwd}, git says: ${thrown.message}`, "Start it in a git checkout, or pass one as --cwd.");
  }
}

function repositoryOf(git: Git): Promise<string> {
  return git.run(["rev-parse", "--path-format=absolute", "--git-common-dir"]);
}

function unusable(reason: string, hint: string): OrcrError {
  return new OrcrError("invalid_input", `Can't make a worktree: ${reason.replace(/\.$/, "")}.`, { hint });
}
