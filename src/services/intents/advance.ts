import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { messageOf } from "../../contract/errors.js";
import { LIMITS } from "../../contract/limits.js";
import type { Owner } from "../../core/turns/worktree.js";
import { isAncestor, refOf } from "../../git/branches/commits.js";
import { FAST_FORWARD, removeLocksOf, takeBack } from "../../git/branches/fast-forward.js";
import { distrusting } from "../../git/shared/distrust.js";
import { Git, GitError } from "../../git/shared/git.js";
import { makePrivateDirectory } from "../../os/files.js";
import { sha256 } from "../../os/hash.js";
import { waitForLock } from "../../os/lock.js";
import { isInRole, killRole } from "../../os/process-family.js";
import { readProcessTable } from "../../os/process-table.js";
import { ROLE_VARIABLE } from "../../os/programs.js";
import { backOff } from "../../os/time.js";
import type { Advance, IntentRow } from "../../store/intents.js";
import type { Call } from "../runtime/call.js";
import { dispatch } from "../runtime/dispatch.js";
import type { Runtime } from "../runtime/runtime.js";

// Moves a branch on to a commit that is ready, and its checkout with it. That is one git command, which outlives orcr.
// If it is cut short all the same, the files that it has written are taken back.

/** How long a sweep waits for the git of a caller that has died. After that the next one looks again. */
const FOLLOW_MS = 5000;

/** Keeps other landings out of the repository. What one of them left unsettled when it was killed is settled first. */
export async function lockLandings({ runtime, signal }: Call, owner: Owner): Promise<Disposable> {
  const lock = await waitForLock(runtime.home.lockFile(intentOf(owner)), signal);
  const left = (): IntentRow | null => (signal.aborted ? null : runtime.store.intents.find(intentOf(owner)));
  for (let intent = left(); intent?.plan.do === "land"; intent = left())
    await finishAdvance(runtime, intent, intent.plan);
  return lock;
}

/** The caller holds `lockLandings`. It throws a `GitError` if the branch has not moved. */
export async function advance(
  { runtime, signal }: Call,
  owner: Owner,
  { git, checkout }: { git: Git; checkout: string | null },
  from: string,
  landing: Advance["landing"],
): Promise<void> {
  signal.throwIfAborted();
  const git_directory = await git.run(["rev-parse", "--absolute-git-dir"]);
  const plan: Advance = { do: "land", landing, from, checkout, git_directory, began_at: Date.now() };
  const intent = { id: intentOf(owner), agent_id: owner.id, plan };
  dispatch(runtime, { type: "IntentRecorded", intent });
  const reason = `orcr: land ${owner.path}`;
  const args = checkout
    ? [...FAST_FORWARD, landing.commit]
    : ["update-ref", "-m", reason, refOf(landing.into), landing.commit, from];
  const marked = git.with({ variables: { [ROLE_VARIABLE]: roleOf(intent), GIT_REFLOG_ACTION: reason } });
  const refusal = await marked.runDetached(args, LIMITS.checkout_ms).then(() => null, messageOf);
  if (refusal === null) return dispatch(runtime, { type: "IntentEnded", id: intent.id, problem: null });
  for (const { pid } of gitsOf(intent)) killRole(pid, roleOf(intent));
  const problem = await settle(runtime, intent, plan, refusal);
  if (problem !== null) throw new GitError(problem);
}

/** For one whose caller has died. */
export async function finishAdvance(runtime: Runtime, intent: IntentRow, plan: Advance): Promise<void> {
  const [pause, start] = [backOff(5, 200), performance.now()];
  while (gitsOf(intent).length > 0) {
    if (Date.now() - plan.began_at > LIMITS.checkout_ms)
      for (const { pid } of gitsOf(intent)) killRole(pid, roleOf(intent));
    if (performance.now() - start > FOLLOW_MS) return;
    await sleep(pause());
  }
  await settle(runtime, intent, plan, "The landing was cut short.");
}

/** Ends the intent, with the branch and its checkout either moved or as they were. Gives the problem, if it is the latter. */
async function settle(runtime: Runtime, intent: IntentRow, plan: Advance, why: string): Promise<string | null> {
  const { landing, from, checkout, git_directory } = plan;
  const variables = { GIT_DIR: git_directory, GIT_WORK_TREE: checkout ?? undefined };
  let problem: string | null = why;
  try {
    const { git } = await distrusting(new Git(checkout ?? git_directory, runtime.ownEnvironment, { variables }));
    await removeLocksOf(git, landing.into, plan.began_at);
    if (await isAncestor(git, landing.commit, refOf(landing.into))) problem = null;
    else if (checkout !== null && (await git.run(["rev-parse", "HEAD"])) === from)
      await takeBack(
        git,
        from,
        landing.commit,
        join(makePrivateDirectory(runtime.home.changesDir(intent.agent_id)), "index"),
      );
  } catch (thrown) {
    problem = `${why} Check \`git status\` in ${checkout ?? git_directory}: ${messageOf(thrown)}`;
  }
  dispatch(runtime, { type: "IntentEnded", id: intent.id, problem });
  return problem;
}

function gitsOf(intent: IntentRow): { pid: number }[] {
  return readProcessTable().filter((entry) => isInRole(entry, roleOf(intent)));
}

function roleOf({ id, agent_id }: IntentRow): string {
  return `landing:${id.slice(0, 16)}:${agent_id}`;
}

function intentOf({ worktree }: Owner): string {
  return sha256(`land ${worktree.repository}`);
}
