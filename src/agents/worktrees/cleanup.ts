import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import type { Git } from "../../os/git.js";
import type { Runtime } from "../runtime.js";
import { transition } from "../transition.js";
import { processesGone } from "../turns/stop.js";
import { unregister, withRepositoryLock, withWorktreeLock } from "./checkout.js";
import { CLEANUP_TIMER, findOwner, isPresent, type Owner, updateWorktree } from "./owner.js";
import { gitIn, gitOf, isTrusted, readStatus, recordsOf, surveyWorktree } from "./survey.js";

/** How long other ticks leave a worktree to the one that took it, which may die. */
const LEASE_MS = 60_000;

/** Entries of the index, by tag and mode. `S` is skip-worktree, and lower case is assume-unchanged. */
const UNWATCHED = /^[Sa-z] /;
const SUBMODULE = /^. 160000 /;

/** Looks at the worktrees that no one has looked at since an agent in them ended. */
export async function cleanUpDueWorktrees(runtime: Runtime): Promise<void> {
  const { schedule } = runtime.store;
  const takeOne = (): string | undefined =>
    transition(runtime, ({ now }) => {
      const timer = schedule.dueTimers(now).find((one) => one.startsWith(CLEANUP_TIMER));
      if (timer) schedule.setTimer(timer, now + LEASE_MS);
      return timer?.slice(CLEANUP_TIMER.length);
    });
  for (let id = takeOne(); id; id = takeOne()) await cleanUp(runtime, id);
}

/** Removes each one's worktree and branch, unless they are needed. */
export async function cleanUpWorktrees(runtime: Runtime, ownerIds: string[]): Promise<void> {
  for (const id of new Set(ownerIds)) {
    transition(runtime, ({ store, now }) => store.schedule.setTimer(CLEANUP_TIMER + id, now + LEASE_MS));
    await cleanUp(runtime, id);
  }
}

async function cleanUp(runtime: Runtime, id: string): Promise<void> {
  const owner = findOwner(runtime.store, id);
  // What can't be removed now stays, and `agent rm` or `prune` tries again.
  if (owner) await release(runtime, owner).catch(() => {});
  if (owner) await surveyWorktree(runtime, owner);
  transition(runtime, ({ store: { schedule }, now }) => {
    // It is due again if another agent has ended in the worktree meanwhile.
    if (!schedule.dueTimers(now).includes(CLEANUP_TIMER + id)) schedule.clearTimer(CLEANUP_TIMER + id);
  });
}

async function release(runtime: Runtime, owner: Owner): Promise<void> {
  const { id, worktree } = owner;
  await processesGone(runtime, runtime.store.agents.busyIn(worktree.path));
  await withWorktreeLock(worktree, async () => {
    if (await needsWorktree(runtime, id)) return;
    const begun = existsSync(worktree.path) || findOwner(runtime.store, id)?.worktree.head !== null;
    // An agent that is resumed from now on waits for the lock, and then makes the worktree anew.
    transition(runtime, (tx) => updateWorktree(tx, id, { removed: true, dirty: false }));
    if (begun && existsSync(worktree.repository)) await withRepositoryLock(worktree, () => remove(runtime, owner));
  });
}

/** Whether an agent is using the worktree or it holds work. When git can't tell, it does. */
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

async function remove(runtime: Runtime, owner: Owner): Promise<void> {
  const { branch } = owner.worktree;
  await unregister(owner, runtime.ownEnvironment);
  if (await isMerged(runtime, owner, [`refs/heads/${branch}`]))
    await gitOf(owner.worktree, runtime.ownEnvironment).attempt(["branch", "--delete", "--force", branch]);
}
