import { existsSync } from "node:fs";
import { join } from "node:path";
import { listPaths } from "../../contract/changes.js";
import { messageOf } from "../../contract/errors.js";
import { findOwner, isPresent, type Owner } from "../../core/turns/worktree.js";
import { isAncestor, refOf } from "../../git/branches/commits.js";
import { Git } from "../../git/shared/git.js";
import { fromBytePath } from "../../os/byte-paths.js";
import type { Environment } from "../../os/environment.js";
import { dispatch } from "../runtime/dispatch.js";
import type { Runtime } from "../runtime/runtime.js";
import { dropOldSnapshots } from "../snapshots/folders.js";
import { processesGone } from "../waits/processes-gone.js";
import {
  hasBranch,
  hasRemains,
  removeTrial,
  trialOf,
  unregister,
  withRepositoryLock,
  withWorktreeLock,
} from "./checkout.js";
import { gitDirectoryOf, gitIn, gitOf, recordWorktreeStatus } from "./git.js";
import { findUnsavedWork } from "./work.js";

/** Cleans up the worktrees that no verb has dealt with since an agent in them ended. */
export async function cleanUpDueWorktrees(runtime: Runtime): Promise<void> {
  const takeOne = (): string | undefined => dispatch(runtime, { type: "CleanupBegan" });
  for (let id = takeOne(); id; id = takeOne()) await cleanUp(runtime, id);
}

/** Removes each one's worktree and branch, unless they are needed. With `force` it gives up their work. */
export async function cleanUpWorktrees(runtime: Runtime, ownerIds: string[], force = false): Promise<void> {
  for (const id of new Set(ownerIds)) {
    dispatch(runtime, { type: "CleanupBegan", id });
    await cleanUp(runtime, id, force);
  }
}

async function cleanUp(runtime: Runtime, id: string, force = false): Promise<void> {
  const owner = findOwner(runtime.store, id);
  // What can't be removed now stays, and `agent rm` or `prune` tries again.
  if (owner) await release(runtime, owner, force).catch(() => {});
  if (owner) await recordWorktreeStatus(runtime, owner);
  dispatch(runtime, { type: "CleanupEnded", id });
}

async function release(runtime: Runtime, owner: Owner, force: boolean): Promise<void> {
  const { id, worktree } = owner;
  await processesGone(runtime, runtime.store.agents.busyIn(worktree.path));
  await withWorktreeLock(runtime, owner, async () => {
    if (await whyNeeded(runtime, id, force)) return;
    const { head, landed } = (findOwner(runtime.store, id) ?? owner).worktree;
    // A checkout that was cut short may have left only its branch. An agent that never started needs no call of git.
    const begun = head !== null || existsSync(worktree.path) || runtime.store.attempts.anyOf(id);
    // After a squash its own commit is on no branch, so it is made anew from the commit that has its work.
    const start = landed?.head === head ? landed.commit : head;
    // An agent that is resumed from now on waits for the lock, and then makes the worktree anew.
    dispatch(runtime, { type: "WorktreeChanged", id, changes: { removed: true, dirty: false, head: start } });
    if (begun && existsSync(worktree.repository)) await remove(runtime, owner, force);
    dropOldSnapshots(runtime, owner.settings.cwd);
  });
}

async function remove({ ownEnvironment: env }: Runtime, owner: Owner, force: boolean): Promise<void> {
  const { worktree } = owner;
  // A runner that comes after a verb must leave the repository alone, since that verb's caller has gone on.
  if (![owner, trialOf(owner)].some(hasRemains) && !(await hasBranch(owner, env))) return;
  await withRepositoryLock(worktree, async () => {
    await unregister(owner, env);
    await removeTrial(owner, env);
    if (force || (await isMerged(owner, [refOf(worktree.branch)], env)))
      await gitOf(worktree, env).attempt(["branch", "--delete", "--force", worktree.branch]);
  });
}

/** Why a worktree must stay. */
interface Need {
  /** It follows "it". */
  why: string;
  hint: string;
}

/** With `force`, work in it is no reason. */
export async function whyNeeded({ store, ownEnvironment }: Runtime, id: string, force = false): Promise<Need | null> {
  const owner = findOwner(store, id);
  if (!owner) return null;
  const { path, landed } = owner.worktree;
  // An idle agent with no process can do without a landed worktree, which is made anew for its next turn.
  const [user] =
    landed && !store.snapshots.anyUnlandedIn(path) ? store.agents.workingIn(path) : store.agents.busyIn(path);
  const name = user && store.agents.get(user).path;
  if (name) return { why: `is in use by ${name}`, hint: `To end that agent: orcr agent kill /${name}` };
  if (!isPresent(owner.worktree) || !existsSync(path)) return null;
  if (existsSync(join(gitDirectoryOf(owner), "locked")))
    return { why: "is locked", hint: `To unlock it, run \`git worktree unlock ${owner.id}\` in the repository.` };
  if (force) return null;
  const work = await describeWork(owner, ownEnvironment).catch((thrown: unknown) => ({
    why: `can't be read by git (${messageOf(thrown)})`,
    canLand: false,
  }));
  if (!work) return null;
  const keep = work.canLand ? `Keep that with \`orcr agent land /${owner.path}\`` : "Move out what you want to keep";
  const end = owner.ended_at === null ? `\`orcr agent kill /${owner.path}\` and ` : "";
  return { why: work.why, hint: `${keep}, or give it up with ${end}\`orcr agent rm --force /${owner.path}\`.` };
}

async function describeWork(owner: Owner, env: Environment): Promise<{ why: string; canLand: boolean } | null> {
  const git = await gitIn(owner, env);
  const { uncommitted, unlandable, unwatched } = await findUnsavedWork(owner, git);
  const named = (paths: string[]): string => `(${listPaths(paths.map(fromBytePath))})`;
  const hasUnmerged = async (tip: string): Promise<boolean> => !(await isMerged(owner, [tip], env));
  const { branch } = owner.worktree;
  if (unlandable.length > 0)
    return { why: `has work in a submodule or in a repository of its own ${named(unlandable)}`, canLand: false };
  if (uncommitted.length > 0)
    return { why: `has uncommitted changes ${named(uncommitted.map(({ path }) => path))}`, canLand: true };
  if (await hasUnmerged(await git.run(["rev-parse", "--verify", "HEAD"])))
    return { why: "has commits that are not merged", canLand: true };
  if (await hasUnmerged(refOf(branch))) return { why: `has left commits on ${branch}`, canLand: false };
  if (unwatched.length > 0) return { why: `has files that git ignores or skips ${named(unwatched)}`, canLand: false };
  return null;
}

/** Whether every commit of `tips` is in the base or the main checkout's HEAD, or has been landed. */
async function isMerged(owner: Owner, tips: string[], env: Environment): Promise<boolean> {
  const { base, landed } = owner.worktree;
  const git = gitOf(owner.worktree, env);
  const kept = landed && (await isStillLanded(owner, env)) ? [landed.head, landed.commit] : [];
  return (await git.run(["rev-list", "-1", "--ignore-missing", ...tips, "--not", base, "HEAD", ...kept, "--"])) === "";
}

/** The user may have reset the branch since. */
async function isStillLanded({ worktree }: Owner, env: Environment): Promise<boolean> {
  const { landed, checkout } = worktree;
  if (!landed) return false;
  const git = landed.into === "HEAD" && checkout ? new Git(checkout, env) : gitOf(worktree, env);
  return isAncestor(git, landed.commit, refOf(landed.into));
}
