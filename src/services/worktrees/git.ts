import { join } from "node:path";
import type { Worktree } from "../../contract/agent.js";
import { isPresent, type Owner, ownerOf } from "../../core/turns/worktree.js";
import { distrusting } from "../../git/shared/distrust.js";
import { Git } from "../../git/shared/git.js";
import type { Environment } from "../../os/environment.js";
import { isFile } from "../../os/files.js";
import type { AgentRow } from "../../store/agents.js";
import { dispatch } from "../runtime/dispatch.js";
import type { Runtime } from "../runtime/runtime.js";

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
  const trusted = hasBypass(owner) && hasBypass(agent);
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
  return { head: /^# branch\.oid ([0-9a-f]+)$/m.exec(status)?.[1] ?? null, dirty: /(^|\n)[^#]/.test(status) };
}

/** Tells git where the repository is, since the agent can rewrite the worktree's own `.git` file. */
export async function gitIn(owner: Owner, env: Environment, trusted = hasBypass(owner)): Promise<Git> {
  const { path } = owner.worktree;
  const git = gitAt(path, gitDirectoryOf(owner), env);
  return trusted ? git : (await distrusting(git)).git;
}

export function gitAt(workTree: string, gitDirectory: string, env: Environment): Git {
  return new Git(workTree, env, { variables: { GIT_DIR: gitDirectory, GIT_WORK_TREE: workTree } });
}

export function gitOf({ repository }: Worktree, env: Environment): Git {
  return new Git(repository, env, { options: [`--git-dir=${repository}`] });
}

/** Where git keeps the worktree's HEAD and index: a folder with the same name as the worktree. */
export function gitDirectoryOf({ id, worktree }: Owner): string {
  return join(worktree.repository, "worktrees", id);
}

/** orcr runs git outside any sandbox, and a filter may be a script that a confined agent has edited. */
export function hasBypass({ settings }: AgentRow): boolean {
  return settings.permissions === "bypass";
}

/** The submodules that the checkout at `top` declares. */
export async function submodulesOf(git: Git, top: string): Promise<{ name: string; path: string }[]> {
  const file = join(top, ".gitmodules");
  const listed =
    isFile(file) && (await git.attempt(["config", "-z", "--file", file, "--get-regexp", "^submodule\\..*\\.path$"]));
  return [...(listed || "").matchAll(/submodule\.([^\n]*)\.path\n([^\0]*)\0/g)].map(([, name = "", path = ""]) => ({
    name,
    path,
  }));
}

export function repositoryOf(git: Git): Promise<string> {
  return git.run(["rev-parse", "--path-format=absolute", "--git-common-dir"]);
}
