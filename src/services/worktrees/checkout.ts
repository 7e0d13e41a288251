import { existsSync, rmSync, symlinkSync } from "node:fs";
import { rm } from "node:fs/promises";
import { dirname, join } from "node:path";
import type { Worktree } from "../../contract/agent.js";
import { messageOf, OrcrError } from "../../contract/errors.js";
import { LIMITS } from "../../contract/limits.js";
import { recoverHint } from "../../core/failures/turn.js";
import { findOwner, isPresent, type Owner } from "../../core/turns/worktree.js";
import { refOf } from "../../git/branches/commits.js";
import { GitError } from "../../git/shared/git.js";
import type { Environment } from "../../os/environment.js";
import { makePrivateDirectory, removeTree } from "../../os/files.js";
import { withResourceLock } from "../../os/locks/resource-lock.js";
import { dispatch } from "../runtime/dispatch.js";
import type { Runtime } from "../runtime/runtime.js";
import { remedyFor } from "./filters.js";
import { gitDirectoryOf, gitIn, gitOf } from "./git.js";
import { copyIncluded } from "./include.js";
import { saveProvided, stampsIn } from "./provided.js";
import { checkOutSubmodules } from "./submodules.js";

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
    const { branch, base } = worktree;
    const start = (await hasBranch(owner, env)) ? [branch] : ["-b", branch, owner.worktree.head ?? base];
    const notices = await makeCheckout(runtime, owner, start, env, signal);
    const head = await (await gitIn(owner, env)).run(["rev-parse", "HEAD"]);
    dispatch(runtime, { type: "WorktreeChanged", id, changes: { head, dirty: null, removed: false }, notices });
  } catch (thrown) {
    if (thrown instanceof OrcrError && !(thrown instanceof GitError)) throw thrown;
    const message = messageOf(thrown);
    throw new OrcrError("agent_failed", `Can't check out the worktree of ${path}: ${message}`, {
      hint: `${remedyFor(message) ?? `Mend that in ${worktree.checkout ?? worktree.repository}.`} ${recoverHint({ path })}`,
    });
  }
}

/** Makes a worktree afresh, with all but its `--setup`. `start` is for `git worktree add`. Gives what it had to leave out. */
export async function makeCheckout(
  runtime: Runtime,
  owner: Owner,
  start: string[],
  env: Environment,
  signal?: AbortSignal,
): Promise<string[]> {
  const { worktree } = owner;
  makePrivateDirectory(dirname(worktree.path));
  await withRepositoryLock(worktree, async () => {
    if (hasRemains(owner)) await unregister(owner, env);
    await gitOf(worktree, env).run(["worktree", "add", "--quiet", "--no-checkout", worktree.path, ...start]);
  });
  // git-crypt looks for its keys in the records of the checkout that it runs in.
  const keys = join(worktree.repository, "git-crypt");
  if (existsSync(keys)) symlinkSync(keys, join(gitDirectoryOf(owner), "git-crypt"));
  const deadline = AbortSignal.any([AbortSignal.timeout(LIMITS.checkout_ms), ...(signal ? [signal] : [])]);
  const git = (await gitIn(owner, env)).with({ signal: deadline });
  await git.run(["reset", "--hard", "--quiet", "--no-recurse-submodules"], { timeoutMs: LIMITS.checkout_ms });
  const { submodules, notices } = await checkOutSubmodules(owner, git, env);
  const copied = await copyIncluded(runtime, owner, env, deadline);
  saveProvided(owner, { submodules, copied: stampsIn(worktree.path, copied), made: [], isSetUp: false });
  return notices;
}

/** A place for trying out the owner's work on another commit, beside its worktree. */
export function trialOf(owner: Owner): Owner {
  const { id, worktree, settings } = owner;
  const path = `${worktree.path}-trial`;
  const cwd = path + settings.cwd.slice(worktree.path.length);
  return { ...owner, id: `${id}-trial`, worktree: { ...worktree, path }, settings: { ...settings, cwd } };
}

/** Also one that a landing has left, which was killed during its check. The caller holds the repository's lock. */
export async function removeTrial(owner: Owner, env: Environment): Promise<void> {
  const trial = trialOf(owner);
  if (hasRemains(trial)) await unregister(trial, env);
}

export function hasRemains(owner: Owner): boolean {
  return existsSync(owner.worktree.path) || existsSync(gitDirectoryOf(owner));
}

export async function hasBranch({ worktree }: Owner, env: Environment): Promise<boolean> {
  return (await gitOf(worktree, env).attempt(["rev-parse", "--verify", "--quiet", refOf(worktree.branch)])) !== null;
}

/** Clears away a worktree that is known to hold no work, or what is left of one. */
export async function unregister(owner: Owner, env: Environment): Promise<void> {
  const { worktree } = owner;
  // Asynchronous, so that the timer which keeps the locks fresh can run.
  await rm(worktree.path, { recursive: true, force: true }).catch(() => removeTree(worktree.path));
  await gitOf(worktree, env).attempt(["worktree", "remove", "--force", "--force", worktree.path]);
  // git can't find records that it was killed too early to finish. Those of a moved worktree stay.
  if (!existsSync(join(gitDirectoryOf(owner), "gitdir")))
    rmSync(gitDirectoryOf(owner), { recursive: true, force: true });
}

/** It is kept apart from the worktrees, since a runner may still take it when a verb has cleared those away. */
export function withWorktreeLock<Result>(
  { home }: Runtime,
  { id }: Owner,
  work: () => Promise<Result>,
): Promise<Result> {
  return withResourceLock(join(makePrivateDirectory(home.path("worktree-locks")), id), work);
}

/** git fails when it meets the half-written records of another worktree. The slow part, the files, needs no lock. */
export function withRepositoryLock<Result>({ repository }: Worktree, work: () => Promise<Result>): Promise<Result> {
  return withResourceLock(join(repository, "orcr"), work);
}
