import { existsSync } from "node:fs";
import { findOwner, type Owner } from "../../core/turns/worktree.js";
import { dispatch } from "../runtime/dispatch.js";
import type { Runtime } from "../runtime/runtime.js";
import { processesGone } from "../waits/processes-gone.js";
import { unregister, withRepositoryLock, withWorktreeLock } from "./checkout.js";
import { isMerged, needsWorktree } from "./needed.js";
import { gitOf, surveyWorktree } from "./survey.js";

/** Looks at the worktrees that no one has looked at since an agent in them ended. */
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
  if (owner) await surveyWorktree(runtime, owner);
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
