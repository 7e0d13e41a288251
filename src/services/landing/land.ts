import { existsSync } from "node:fs";
import type { ReportOf } from "../../contract/envelope.js";
import { OrcrError, toFailure } from "../../contract/errors.js";
import { isPattern } from "../../contract/path.js";
import { requireWorktreeAtRest } from "../../core/changes/at-rest.js";
import { resumedRun } from "../../core/keys/replay.js";
import { requireOwnDescendant, requireUnconfined } from "../../core/rights/rights.js";
import { findOwner, type Owner } from "../../core/turns/worktree.js";
import { GitError } from "../../git/shared/git.js";
import { shellWords } from "../../os/shell.js";
import type { Call } from "../runtime/call.js";
import { refuseInSandbox } from "../runtime/runtime.js";
import { resolveTargets } from "../targets/agents.js";
import { byPath } from "../tree/rows.js";
import { processesGone } from "../waits/processes-gone.js";
import { cleanUpWorktrees, whyNeeded } from "../worktrees/cleanup.js";
import { remedyFor } from "../worktrees/filters.js";
import { hasBypass } from "../worktrees/git.js";
import { attemptLanding, type LandingOptions, type Outcome } from "./attempt.js";
import { type Destination, findDestination } from "./destination.js";
import { failureOf, type Landing, type landingsResult, type Tried } from "./report.js";
import { sendBack } from "./send-back.js";

interface Request extends LandingOptions {
  target: string[];
  into?: string;
  resolve?: boolean;
  retries?: number;
}

const USUAL_RETRIES = 2;

/** Lands each agent's work, one after another. What could make all of them fail is refused before the first. */
export async function landAgents(call: Call, request: Request): ReportOf<typeof landingsResult> {
  const { runtime, caller, signal } = call;
  refuseInSandbox(runtime);
  if (request.check !== undefined) requireUnconfined(caller, "run a --check command");
  const { owners, named } = choose(call, request.target);
  const areTrusted = owners.every(hasBypass);
  const destinations: Destination[] = [];
  for (const owner of owners) {
    // Only --into can name an agent's own branch, which is refused for that agent.
    const alike =
      request.into === undefined && destinations[owners.findIndex((one) => sourceOf(one) === sourceOf(owner))];
    destinations.push(alike || (await findDestination(call, owner, request.into, areTrusted)));
  }
  const tried: Tried[] = [];
  for (const [at, owner] of owners.entries()) {
    call.progress?.(`landing ${at + 1} of ${owners.length}: ${owner.path}`);
    const one = signal.aborted
      ? null
      : await land(call, owner, destinations[at] as Destination, request, named.has(owner.id));
    if (!one) break;
    tried.push(one);
  }
  const error = tried.length < owners.length ? toFailure(signal.reason) : failureOf(tried);
  return { result: { landings: tried.map(({ landing }) => landing) }, error };
}

function choose(call: Call, targets: string[]): { owners: Owner[]; named: Set<string> } {
  const { store } = call.runtime;
  const outright = resolveTargets(
    call,
    targets.filter((target) => !isPattern(target)),
  );
  const matches = resolveTargets(call, targets, { current: true });
  const owners = matches.flatMap(({ id }) => findOwner(store, id) ?? []);
  // A pattern may well match the children that worked in their parents' worktrees.
  const lacking = outright.find(({ worktree }) => !worktree) ?? (owners.length === 0 ? matches[0] : undefined);
  if (lacking) {
    throw new OrcrError("invalid_state", `${lacking.path} has no worktree of its own, so it has nothing to land.`, {
      hint: `Its changes are in ${lacking.settings.cwd}. Start an agent with --worktree to land it later.`,
    });
  }
  const named = new Set(outright.map(({ id }) => id));
  const isBusy = ({ worktree }: Owner): boolean =>
    store.agents.workingIn(worktree.path).some((id) => store.turns.openOf(id));
  const areAllBusy = owners.every(isBusy);
  for (const owner of owners) {
    requireOwnDescendant(store, call.caller, owner, "land the work of");
    // One question in a fan-out must not hold up the other landings.
    if (areAllBusy || named.has(owner.id)) requireWorktreeAtRest(store, owner);
  }
  return { owners: byPath(owners), named };
}

/** Null if a signal has cut it short. */
async function land(
  call: Call,
  owner: Owner,
  destination: Destination,
  request: Request,
  isNamed: boolean,
): Promise<Tried | null> {
  const { runtime } = call;
  const { id, path, worktree } = owner;
  const most = request.resolve ? (request.retries ?? USUAL_RETRIES) : 0;
  let retries = 0;
  const attempt = async (): Promise<Outcome> => {
    await processesGone(runtime, [id, ...runtime.store.agents.workingIn(worktree.path)]);
    // It may be the worktree of a parent that has just landed.
    if (destination.checkout !== null && !existsSync(destination.checkout))
      throw new OrcrError("invalid_state", `The checkout that was on ${destination.into} is gone.`, {
        hint: "Name a branch with --into.",
      });
    return attemptLanding(call, id, destination, request);
  };
  let outcome: Outcome;
  try {
    outcome = (isNamed ? null : unfinished(call, owner, request)) ?? (await attempt());
    while ("agentCanMend" in outcome && outcome.agentCanMend && retries < most) {
      retries++;
      const problem = await sendBack(call, id, destination, outcome);
      outcome =
        problem === null
          ? await attempt()
          : { ...outcome, reason: `${outcome.reason}\n${problem}`, agentCanMend: false };
    }
  } catch (thrown) {
    if (call.signal.aborted) return null;
    // The landings that are done must be reported, whatever has gone wrong with this one.
    const refusal = toFailure(thrown);
    if (refusal.code === "integration_missing") throw thrown;
    const { message, hint } = refusal;
    const remedy = thrown instanceof GitError ? remedyFor(message) : hint;
    const reason = remedy ? `${message} ${remedy}` : message;
    outcome = { status: "rejected", reason, agentCanMend: false, refusal };
  }
  // A resumed run is shown what it was shown before.
  if (
    outcome.status === "empty" &&
    worktree.removed &&
    worktree.landed &&
    resumedRun(runtime.store, call.caller) &&
    hasChanged(call, owner)
  )
    outcome = { status: "landed", commit: worktree.landed.commit };
  if (outcome.status === "landed" || outcome.status === "empty") await cleanUp(call, owner);
  const { commit = null, conflicts = [], reason = null }: Partial<Landing> = outcome;
  const { status } = outcome;
  return { outcome, landing: { id, path, status, into: destination.into, commit, conflicts, reason, retries } };
}

/** What a failed turn leaves may be half done, so it lands only if the caller names that very agent. */
function unfinished(
  { runtime: { store } }: Call,
  { id, path, worktree }: Owner,
  options: LandingOptions,
): Outcome | null {
  const turn = store.turns.newestOf(id);
  if (
    !turn?.ended_at ||
    turn.status === "completed" ||
    (worktree.landed && !store.snapshots.anyUnlandedIn(worktree.path))
  )
    return null;
  const how = turn.semantic_outcome === "rejected" ? "missed its check" : `ended as ${turn.status}`;
  const check = options.check ?? (turn.options.has_item ? null : turn.options.check);
  const step = check
    ? `To test it again, and have the agent mend it: orcr agent land /${path} --check ${shellWords(check)} --resolve`
    : `To land it all the same: orcr agent land /${path}`;
  return { status: "rejected", reason: `Its last turn ${how}. ${step}`, agentCanMend: false };
}

function hasChanged({ runtime }: Call, { id }: Owner): boolean {
  return runtime.store.turns.summariesOf(id).some(({ files_changed }) => files_changed.length > 0);
}

async function cleanUp({ runtime, warn }: Call, { id, path }: Owner): Promise<void> {
  await cleanUpWorktrees(runtime, [id]);
  const need = findOwner(runtime.store, id)?.worktree.removed === false && (await whyNeeded(runtime, id));
  if (need) warn(`The worktree of ${path} stays, since it ${need.why}. ${need.hint}`);
}

function sourceOf({ worktree }: Owner): string {
  return worktree.checkout ?? worktree.repository;
}
