import { listPaths } from "../../contract/changes.js";
import { clip, printable } from "../../contract/clip.js";
import type { Failure } from "../../contract/errors.js";
import { requireWorktreeAtRest } from "../../core/changes/at-rest.js";
import { confined } from "../../core/rights/rights.js";
import { findOwner, type Owner } from "../../core/turns/worktree.js";
import { editsBetweenTrees, isAncestor, makeCommit, mergeCommits, refOf, treeOf } from "../../git/branches/commits.js";
import { usersFilesAt } from "../../git/branches/fast-forward.js";
import { GitError } from "../../git/shared/git.js";
import { fromBytePath } from "../../os/byte-paths.js";
import type { Landed } from "../../store/intents.js";
import { advance, lockLandings } from "../intents/advance.js";
import type { Call } from "../runtime/call.js";
import { dispatch } from "../runtime/dispatch.js";
import { hasRemains, removeTrial, trialOf, withRepositoryLock, withWorktreeLock } from "../worktrees/checkout.js";
import { recordWorktreeStatus } from "../worktrees/git.js";
import { branchOf, requireBranchSettled } from "./checkouts.js";
import { commitWork, type Messages, type Tip } from "./commit.js";
import type { Destination } from "./destination.js";
import { requireLandable } from "./edits.js";
import { settleMerge, unresolvedIn } from "./resolve.js";
import { checkCommit } from "./trial.js";

export interface LandingOptions {
  squash?: boolean;
  message?: string;
  check?: string;
}

export type Outcome =
  | { status: "landed"; commit: string }
  | { status: "empty" }
  | { status: "conflict"; conflicts: string[]; reason: string; agentCanMend: boolean }
  | { status: "rejected"; reason: string; agentCanMend: boolean; refusal?: Failure };

/** How often a landing starts over because someone has moved the branch meanwhile. */
const MOST_TRIES = 3;
const SUBJECT_CHARS = 72;

/** Commits the agent's work, merges and checks it, and moves the branch. Only that last step changes anything of the user's. */
export async function attemptLanding(
  call: Call,
  id: string,
  destination: Destination,
  options: LandingOptions,
): Promise<Outcome> {
  const { store } = call.runtime;
  const current = (): Owner => findOwner(store, id) ?? (store.agents.get(id) as Owner);
  using _lock = await lockLandings(call, current());
  if (hasRemains(trialOf(current())))
    await withRepositoryLock(current().worktree, () => removeTrial(current(), destination.env));
  const work = options.message ?? subjectOf(call, current());
  const messages = { work, merge: options.message ?? `Merge ${current().path}: ${work}` };
  const lastTurnId = store.turns.lastId();
  const tip = await withWorktreeLock(call.runtime, current(), async () => {
    requireWorktreeAtRest(store, current());
    await settleMerge(call, current(), destination.env);
    const unresolved = await unresolvedIn(call, current(), destination.env);
    return unresolved.length > 0
      ? unresolved
      : commitWork(current(), destination.env, messages, !confined(call.caller));
  });
  if (tip === null) return { status: "empty" };
  if (Array.isArray(tip)) return conflict("Its worktree still has conflicts in", tip, true);
  await recordWorktreeStatus(call.runtime, current());
  for (let tries = 0; tries < MOST_TRIES; tries++) {
    const outcome = await landTip(call, current(), tip, destination, { ...options, messages, lastTurnId });
    if (outcome) return outcome;
  }
  throw new GitError(`${destination.into} kept moving while the landing was prepared.`);
}

/** Null if the branch has moved meanwhile. */
async function landTip(
  call: Call,
  owner: Owner,
  tip: Tip,
  destination: Destination,
  options: LandingOptions & { messages: Messages; lastTurnId: number },
): Promise<Outcome | null> {
  const { git, into, checkout } = destination;
  const headOf = (): Promise<string> => git.run(["rev-parse", "--verify", refOf(into)]);
  const landedAt = (commit: string): Landed => ({
    landing: { into, commit, head: tip.commit },
    last_turn_id: options.lastTurnId,
  });
  const head = await headOf();
  const { base } = owner.worktree;
  // What its base has beyond the branch is no work of the agent's.
  const merged =
    tip.commit === base
      ? null
      : await mergeCommits(git, await withSquashed(destination, owner, head, tip.commit), tip.commit);
  if (merged?.conflicts) return conflict(`It conflicts with ${into} in`, merged.conflicts, true);
  if (!merged || merged.tree === (await treeOf(git, head))) {
    // An earlier landing of the same work keeps its record.
    const { landed } = owner.worktree;
    const isKnown = landed?.head === tip.commit && landed.into === into && (await isAncestor(git, landed.commit, head));
    dispatch(call.runtime, { type: "FoundLanded", id: owner.id, ...landedAt(isKnown ? landed.commit : head) });
    return { status: "empty" };
  }
  const edits = await editsBetweenTrees(git, head, merged.tree);
  await requireLandable(call, owner, destination, edits);
  const obstacle = async (): Promise<Outcome | null> => {
    const files = checkout === null ? [] : await usersFilesAt(git, edits);
    return files.length === 0
      ? null
      : conflict(`It would overwrite files in ${checkout} that are not committed`, files, false);
  };
  const early = await obstacle();
  if (early) return early;

  // A message that is given must be on the commit that the branch ends at.
  const isForward =
    !options.squash && (tip.isNew || options.message === undefined) && (await isAncestor(git, head, tip.commit));
  const message = options.squash ? options.messages.work : options.messages.merge;
  const parents = options.squash ? [head] : [head, tip.commit];
  const commit = isForward ? tip.commit : await makeCommit(git, merged.tree, parents, message, !confined(call.caller));
  const reason = options.check === undefined ? null : await checkCommit(call, owner, commit, options.check);
  if (reason !== null) return { status: "rejected", reason, agentCanMend: true };
  if (checkout !== null && (await branchOf(git)) !== into) throw new GitError(`${checkout} is no longer on ${into}.`);
  if (checkout === null) requireBranchSettled(owner.worktree.repository, into);
  if ((await headOf()) !== head) return null;
  const late = options.check === undefined ? null : await obstacle();
  if (late) return late;
  await advance(call, owner, destination, head, landedAt(commit));
  if ((owner.worktree.landed?.head ?? base) === base && !(await isAncestor(git, base, head)))
    call.warn(`${owner.path} started from ${base.slice(0, 12)}, which ${into} lacked, so that has landed with it.`);
  return { status: "landed", commit };
}

/** After a squash git doesn't know that the branch has the agent's earlier commits. For the merge, this says so. */
export async function withSquashed(
  { git }: Destination,
  { worktree: { landed } }: Owner,
  head: string,
  tip: string,
): Promise<string> {
  const wasSquashed =
    landed && (await isAncestor(git, landed.commit, head)) && !(await isAncestor(git, landed.head, head));
  if (!wasSquashed || !(await isAncestor(git, landed.head, tip))) return head;
  return makeCommit(git, await treeOf(git, head), [head, landed.head], "Note a squash", false);
}

/** The first line of the first request that has not been landed. */
function subjectOf({ runtime: { store } }: Call, owner: Owner): string {
  const first = store.snapshots.allOf(owner.id).find(({ landed }) => !landed)?.number ?? 1;
  const [line = ""] = store.turns.summariesOf(owner.id)[first - 1]?.task.split("\n") ?? [];
  return clip(printable(line).trim() || `Work of ${owner.path}`, SUBJECT_CHARS);
}

function conflict(opening: string, paths: string[], agentCanMend: boolean): Outcome {
  const conflicts = paths.map(fromBytePath);
  return {
    status: "conflict",
    conflicts,
    reason: conflicts.length > 0 ? `${opening}: ${listPaths(conflicts)}.` : `${opening} how folders were renamed.`,
    agentCanMend,
  };
}
