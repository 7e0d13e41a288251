import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { messageOf } from "../../contract/errors.js";
import { LIMITS } from "../../contract/limits.js";
import type { Owner } from "../../core/turns/worktree.js";
import { isAncestor, refOf } from "../../git/branches/commits.js";
import { FAST_FORWARD, takeBack } from "../../git/branches/fast-forward.js";
import { LastingCommand } from "../../git/branches/lasting-command.js";
import { distrusting } from "../../git/shared/distrust.js";
import { Git, GitError } from "../../git/shared/git.js";
import { makePrivateDirectory, realPathOf } from "../../os/files.js";
import { sha256 } from "../../os/hash.js";
import { waitForLock } from "../../os/locks/lock.js";
import { backOff } from "../../os/time.js";
import type { Advance, IntentRow, Landed } from "../../store/intents.js";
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
  const left = (): IntentRow | null => runtime.store.intents.find(intentOf(owner));
  try {
    for (let intent = left(); intent?.plan.do === "land"; intent = left()) {
      signal.throwIfAborted();
      await finishAdvance(runtime, intent, intent.plan);
    }
  } catch (thrown) {
    lock[Symbol.dispose]();
    throw thrown;
  }
  return lock;
}

/** The caller holds `lockLandings`. It throws a `GitError` if the branch has not moved. */
export async function advance(
  { runtime, signal }: Call,
  owner: Owner,
  { git, checkout, trusted }: { git: Git; checkout: string | null; trusted: boolean },
  from: string,
  landed: Landed,
): Promise<void> {
  signal.throwIfAborted();
  const git_directory = await git.run(["rev-parse", "--absolute-git-dir"]);
  const plan: Advance = { do: "land", ...landed, from, checkout, git_directory, began_at: Date.now(), trusted };
  const intent = { id: intentOf(owner), agent_id: owner.id, plan };
  const command = commandOf(runtime, intent);
  command.forget();
  dispatch(runtime, { type: "IntentRecorded", intent });
  const { landing } = landed;
  const reason = `orcr: land ${owner.path}`;
  const args = checkout
    ? [...FAST_FORWARD, landing.commit]
    : ["update-ref", "-m", reason, refOf(landing.into), landing.commit, from];
  const refusal = await command
    .run(git.with({ variables: { GIT_REFLOG_ACTION: reason } }), args)
    .then(() => null, messageOf);
  const problem = refusal === null ? null : await settle(runtime, intent, plan, refusal);
  end(runtime, intent, problem);
  if (problem !== null) throw new GitError(problem);
}

/** For one whose caller has died. */
export async function finishAdvance(runtime: Runtime, intent: IntentRow, plan: Advance): Promise<void> {
  const [pause, start] = [backOff(5, 200), performance.now()];
  while (commandOf(runtime, intent).isRunning() && Date.now() - plan.began_at < LIMITS.checkout_ms) {
    if (performance.now() - start > FOLLOW_MS) return;
    await sleep(pause());
  }
  end(runtime, intent, await settle(runtime, intent, plan, `The landing into ${plan.landing.into} was cut short.`));
}

/** Leaves the branch and its checkout either moved or as they were. Gives the problem, if it is the latter. */
async function settle(runtime: Runtime, intent: IntentRow, plan: Advance, why: string): Promise<string | null> {
  const { landing, from, checkout, git_directory, began_at: beganAt } = plan;
  const variables = { GIT_DIR: git_directory, GIT_WORK_TREE: checkout ?? undefined };
  const command = commandOf(runtime, intent);
  try {
    await command.stop();
    const plain = new Git(checkout ?? git_directory, runtime.ownEnvironment, { variables });
    const git = plan.trusted ? plain : (await distrusting(plain)).git;
    await command.removeLocks(git, landing.into, beganAt);
    if (await isAncestor(git, landing.commit, refOf(landing.into))) return null;
    if (checkout !== null && (await git.run(["rev-parse", "HEAD"])) === from)
      await takeBack(git, { from, to: landing.commit, beganAt }, fileOf(runtime, intent, "index"));
    return why;
  } catch (thrown) {
    return `${why}\nSome of its files may be left, so check \`git status\` in ${checkout ?? git_directory}: ${messageOf(thrown)}`;
  }
}

function end(runtime: Runtime, intent: IntentRow, problem: string | null): void {
  dispatch(runtime, { type: "IntentEnded", id: intent.id, problem });
  commandOf(runtime, intent).forget();
}

function commandOf(runtime: Runtime, intent: IntentRow): LastingCommand {
  return new LastingCommand(runtime.home, fileOf(runtime, intent, "trace"));
}

function fileOf({ home }: Runtime, { agent_id }: IntentRow, name: string): string {
  return join(realPathOf(makePrivateDirectory(home.changesDir(agent_id))), `landing-${name}`);
}

function intentOf({ worktree }: Owner): string {
  return sha256(`land ${worktree.repository}`);
}
