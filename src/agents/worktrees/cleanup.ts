import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import type { Git } from "../../os/git.js";
import type { Runtime } from "../runtime.js";
import { processesGone } from "../stop.js";
import { transition } from "../transition.js";
import { unregister, withRepositoryLock, withWorktreeLock } from "./checkout.js";
import { CLEANUP_TIMER, findOwner, isPresent, type Owner, updateWorktree } from "./owner.js";
import { gitIn, gitOf, isTrusted, readStatus, recordsOf, surveyWorktree } from "./survey.js";

/** How long other ticks leave a worktree to the one that took it, which may die. */
const LEASE_MS = 60_000;

/** Looks at the worktrees whose agents have ended since the last tick. */
export async function cleanUpWorktrees(runtime: Runtime): Promise<void> {
  const { schedule } = runtime.store;
  const timers = transition(runtime, ({ now }) => {
    const due = schedule.dueTimers(now).filter((timer) => timer.startsWith(CLEANUP_TIMER));
    for (const timer of due) schedule.setTimer(timer, now + LEASE_MS);
    return due;
  });
  for (const timer of timers) {
    const id = timer.slice(CLEANUP_TIMER.length);
    if (!(await releaseWorktree(runtime, id))) await surveyWorktree(runtime, id);
    transition(runtime, () => schedule.clearTimer(timer));
  }
}

/** Removes the agent's worktree and branch unless they are needed. True if it has no worktree left. */
export async function releaseWorktree(runtime: Runtime, id: string): Promise<boolean> {
  const seen = findOwner(runtime.store, id);
  if (!seen) return true;
  try {
    await processesGone(runtime, runtime.store.agents.busyIn(seen.worktree.path));
    return await withWorktreeLock(seen.worktree, async () => {
      if (await needsWorktree(runtime, id)) return false;
      // An agent that is resumed from now on waits for the lock, and then makes the worktree anew.
      transition(runtime, (tx) => updateWorktree(tx, id, { removed: true }));
      if (existsSync(seen.worktree.repository)) await withRepositoryLock(seen.worktree, () => remove(runtime, seen));
      return !existsSync(seen.worktree.path);
    });
  } catch {
    return false;
  }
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

/** Files that `git status` passes over: ignored ones, and those in a submodule's folder. */
async function hasUnseenFiles(git: Git, path: string): Promise<boolean> {
  if ((await git.run(["ls-files", "--others", "--directory", "--no-empty-directory"])) !== "") return true;
  const entries = (await git.run(["ls-files", "--stage", "-z"])).split("\0");
  const submodules = entries.flatMap((entry) => /^160000 .*?\t(.*)$/s.exec(entry)?.[1] ?? []).map((one) => join(path, one));
  return submodules.some((folder) => existsSync(folder) && readdirSync(folder).length > 0);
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
