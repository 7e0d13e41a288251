import { join } from "node:path";
import type { Worktree } from "../../contract/agent.js";
import { isPresent, type Owner, ownerOf } from "../../core/turns/worktree.js";
import { Git } from "../../git/git.js";
import type { Environment } from "../../os/environment.js";
import type { AgentRow } from "../../store/agents.js";
import { dispatch } from "../runtime/dispatch.js";
import type { Runtime } from "../runtime/runtime.js";

interface Status {
  /** Null before the first commit. */
  head: string | null;
  dirty: boolean;
}

/** Records the `head` and `dirty` of the worktree that the agent works in, if any. What git can't tell is unknown. */
export async function surveyWorktree(runtime: Runtime, agent: AgentRow): Promise<void> {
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
