import { existsSync, rmSync } from "node:fs";
import { rm } from "node:fs/promises";
import { dirname, join } from "node:path";
import type { Worktree } from "../../contract/agent.js";
import { messageOf, OrcrError } from "../../contract/errors.js";
import { LIMITS } from "../../contract/limits.js";
import { recoverHint } from "../../core/transaction/failures.js";
import { findOwner, isPresent, type Owner } from "../../core/turns/worktree.js";
import type { Environment } from "../../os/environment.js";
import { makePrivateDirectory } from "../../os/files.js";
import { withResourceLock } from "../../os/resource-lock.js";
import { dispatch } from "../runtime/dispatch.js";
import type { Runtime } from "../runtime/runtime.js";
import { gitIn, gitOf, recordsOf } from "./git.js";

/** Makes the worktree unless it is there. The caller holds its lock. */
export async function checkOut(
  runtime: Runtime,
  { id, path, worktree }: Owner,
  env: Environment,
  signal?: AbortSignal,
): Promise<void> {
  const owner = findOwner(runtime.store, id);
  if (!owner || (isPresent(owner.worktree) && existsSync(worktree.path))) return;
  try {
    // Until it is whole it counts as absent, so that the next try starts over.
    if (isPresent(owner.worktree)) dispatch(runtime, { type: "WorktreeChanged", id, changes: { removed: true } });
    await withRepositoryLock(worktree, () => register(owner, env));
    const git = await gitIn(owner, env);
    await git.run(["reset", "--hard", "--quiet", "--no-recurse-submodules"], { timeoutMs: LIMITS.checkout_ms, signal });
    const head = await git.run(["rev-parse", "HEAD"]);
    dispatch(runtime, { type: "WorktreeChanged", id, changes: { head, dirty: null, removed: false } });
  } catch (thrown) {
    if (thrown instanceof OrcrError) throw thrown;
    throw new OrcrError("agent_failed", `Can't check out the worktree of ${path}: ${messageOf(thrown)}`, {
      hint: `Mend that in ${worktree.repository}. ${recoverHint({ path })}`,
    });
  }
}

/** Clears away a worktree that is known to hold no work, or what is left of one. */
export async function unregister(owner: Owner, env: Environment): Promise<void> {
  const { worktree } = owner;
  // Asynchronous, so that the timer which keeps the locks fresh can run.
  await rm(worktree.path, { recursive: true, force: true });
  await gitOf(worktree, env).attempt(["worktree", "remove", "--force", "--force", worktree.path]);
  // git can't find records that it was killed too early to finish. Those of a moved worktree stay.
  if (!existsSync(join(recordsOf(owner), "gitdir"))) rmSync(recordsOf(owner), { recursive: true, force: true });
}

export function withWorktreeLock<Result>({ path }: Worktree, work: () => Promise<Result>): Promise<Result> {
  makePrivateDirectory(dirname(path));
  return withResourceLock(path, work);
}

/** git fails when it meets the half-written records of another worktree. The slow part, the files, needs no lock. */
export function withRepositoryLock<Result>({ repository }: Worktree, work: () => Promise<Result>): Promise<Result> {
  return withResourceLock(join(repository, "orcr"), work);
}

async function register(owner: Owner, env: Environment): Promise<void> {
  const { path, branch, base, head } = owner.worktree;
  const git = gitOf(owner.worktree, env);
  if (existsSync(path) || existsSync(recordsOf(owner))) await unregister(owner, env);
  const branched = await git.attempt(["rev-parse", "--verify", "--quiet", `refs/heads/${branch}`]);
  const where = branched ? [path, branch] : ["-b", branch, path, head ?? base];
  await git.run(["worktree", "add", "--quiet", "--no-checkout", ...where]);
}
