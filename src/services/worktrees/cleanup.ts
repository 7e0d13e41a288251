import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { findOwner, isPresent, type Owner } from "../../core/turns/worktree.js";
import type { Git } from "../../git/git.js";
import { dispatch } from "../runtime/dispatch.js";
import type { Runtime } from "../runtime/runtime.js";
import { processesGone } from "../waits/processes-gone.js";
import { unregister, withRepositoryLock, withWorktreeLock } from "./checkout.js";
import { gitIn, gitOf, isTrusted, readStatus, recordsOf, recordWorktreeStatus } from "./git.js";

/** Cleans up the worktrees that no verb has dealt with since an agent in them ended. */
export async function cleanUpDueWorktrees(runtime: Runtime): Promise<void> {
  const takeOne = (): string | undefined => dispatch(runtime, { type: "CleanupBegan" });
  for (let id = takeOne(); id; id = takeOne()) await cleanUp(runtime, id);
}

/** Removes each one's worktree and branch, unless they are needed. */
export async function cleanUpWorktrees(runtime: Runtime, ownerIds: string[]): Promise<void> {
  for (const id of new Set(ownerIds)) {
    dispatch(runtime, { type: "CleanupBegan", id });
    await cleanUp(runtime, id);
  }
}

async function cleanUp(runtime: Runtime, id: string): Promise<void> {
  const owner = findOwner(runtime.store, id);
  // What can't be removed now stays, and `agent rm` or `prune` tries again.
  if (owner) await release(runtime, owner).catch(() => {});
  if (owner) await recordWorktreeStatus(runtime, owner);
  dispatch(runtime, { type: "CleanupEnded", id });
}

async function release(runtime: Runtime, owner: Owner): Promise<void> {
  const { id, worktree } = owner;
  await processesGone(runtime, runtime.store.agents.busyIn(worktree.path));
  await withWorktreeLock(worktree, async () => {
    if (await needsWorktree(runtime, id)) return;
    const begun = existsSync(worktree.path) || findOwner(runtime.store, id)?.worktree.head !== null;
    // An agent that is resumed from now on waits for the lock, and then makes the worktree anew.
    dispatch(runtime, { type: "WorktreeChanged", id, changes: { removed: true, dirty: false } });
    if (begun && existsSync(worktree.repository)) await withRepositoryLock(worktree, () => remove(runtime, owner));
  });
}

async function remove(runtime: Runtime, owner: Owner): Promise<void> {
  const { branch } = owner.worktree;
  await unregister(owner, runtime.ownEnvironment);
  if (await isMerged(runtime, owner, [`refs/heads/${branch}`]))
    await gitOf(owner.worktree, runtime.ownEnvironment).attempt(["branch", "--delete", "--force", branch]);
}

/** Entries of the index, by tag and mode. `S` is skip-worktree, and lower case is assume-unchanged. */
const UNWATCHED = /^[Sa-z] /;
const SUBMODULE = /^. 160000 /;

/** Whether an agent is using the worktree or it holds work. True if git can't tell. */
export async function needsWorktree(runtime: Runtime, id: string): Promise<boolean> {
  const owner = findOwner(runtime.store, id);
  if (!owner) return false;
  if (runtime.store.agents.busyIn(owner.worktree.path).length > 0) return true;
  if (!isPresent(owner.worktree) || !existsSync(owner.worktree.path)) return false;
  return holdsWork(runtime, owner).catch(() => true);
}

async function holdsWork(runtime: Runtime, owner: Owner): Promise<boolean> {
  if (existsSync(join(recordsOf(owner), "locked"))) return true;
  const git = await gitIn(owner, runtime.ownEnvironment);
  const { head, dirty } = await readStatus(git, isTrusted(owner));
  if (dirty || head === null || (await hasUnseenFiles(git, owner.worktree.path))) return true;
  return !(await isMerged(runtime, owner, [head, `refs/heads/${owner.worktree.branch}`]));
}

/** Files that `git status` passes over: ignored ones, those that it was told to skip, and those in a submodule's folder. */
async function hasUnseenFiles(git: Git, path: string): Promise<boolean> {
  if ((await git.run(["ls-files", "--others", "--directory", "--no-empty-directory"])) !== "") return true;
  const entries = (await git.run(["ls-files", "--stage", "-v", "-z"])).split("\0");
  const present = (kind: RegExp): string[] =>
    entries
      .filter((entry) => kind.test(entry))
      .map((entry) => join(path, entry.slice(entry.indexOf("\t") + 1)))
      .filter(existsSync);
  return present(UNWATCHED).length > 0 || present(SUBMODULE).some((folder) => readdirSync(folder).length > 0);
}

/** Whether every commit of `tips` is in the base or in the main checkout's HEAD. */
async function isMerged({ ownEnvironment }: Runtime, { worktree }: Owner, tips: string[]): Promise<boolean> {
  const others = ["--not", worktree.base, "HEAD", "--"];
  return (await gitOf(worktree, ownEnvironment).run(["rev-list", "-1", "--ignore-missing", ...tips, ...others])) === "";
}
