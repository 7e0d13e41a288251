import { existsSync } from "node:fs";
import { z } from "zod/v3";
import { type ReportOf, resultKind } from "../../contract/envelope.js";
import { type Failure, failure, OrcrError, toFailure } from "../../contract/errors.js";
import { isPattern } from "../../contract/path.js";
import { requireAtRest } from "../../core/changes/intents.js";
import { resumedRun } from "../../core/keys/replay.js";
import { requireOwnDescendant, requireUnconfined } from "../../core/rights/rights.js";
import { findOwner, type Owner } from "../../core/turns/worktree.js";
import { GitError } from "../../git/shared/git.js";
import type { Call } from "../runtime/call.js";
import { refuseInSandbox } from "../runtime/runtime.js";
import { byPath } from "../tree/rows.js";
import { resolveTargets } from "../views/targets.js";
import { processesGone } from "../waits/processes-gone.js";
import { cleanUpWorktrees, whyNeeded } from "../worktrees/cleanup.js";
import { remedyFor } from "../worktrees/filters.js";
import { attemptLanding, type Outcome, type Terms } from "./attempt.js";
import { type Destination, findDestination } from "./destination.js";
import { sendBack } from "./send-back.js";

export const landingsResult = resultKind("landings", () => ({
  landings: z.array(
    z.object({
      id: z.string().uuid(),
      path: z.string(),
      status: z.enum(["landed", "empty", "conflict", "rejected"]),
      into: z.string().describe("The branch, or HEAD for a checkout that is on none."),
      commit: z.string().nullable().describe("Where it moved the branch to. Null unless it landed."),
      conflicts: z.array(z.string()).describe("Paths from the top of the repository."),
      reason: z.string().nullable().describe("Why it did not land."),
      retries: z.number().int().describe("How often --resolve sent it back to the agent."),
    }),
  ),
}));
type Landing = z.output<typeof landingsResult.schema>["landings"][number];

interface Request extends Terms {
  target: string[];
  into?: string;
  resolve?: boolean;
  retries?: number;
}

interface Tried {
  landing: Landing;
  outcome: Outcome;
}

const USUAL_RETRIES = 2;
/** Of those that apply, the first is the error of the whole call. */
const ERROR_ORDER = ["not_permitted", "merge_conflict", "output_invalid"] as const;

/** Lands each agent's work, one after another. What could make all of them fail is refused before the first. */
export async function landAgents(call: Call, request: Request): ReportOf<typeof landingsResult> {
  const { runtime, caller, signal } = call;
  refuseInSandbox(runtime);
  if (request.check !== undefined) requireUnconfined(caller, "run a --check command");
  const { owners, named } = choose(call, request.target);
  const destinations: Destination[] = [];
  for (const owner of owners) {
    // Only --into can name an agent's own branch, which is refused for that agent.
    const alike =
      request.into === undefined && destinations[owners.findIndex((one) => sourceOf(one) === sourceOf(owner))];
    destinations.push(alike || (await findDestination(call, owner, request.into)));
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
  for (const owner of owners) {
    requireOwnDescendant(store, call.caller, owner, "land the work of");
    for (const id of store.agents.workingIn(owner.worktree.path)) requireAtRest(store, store.agents.get(id));
  }
  return { owners: byPath(owners), named: new Set(outright.map(({ id }) => id)) };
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
    outcome = (isNamed ? null : unfinished(call, owner)) ?? (await attempt());
    while ("isAgents" in outcome && outcome.isAgents && retries < most) {
      retries++;
      const problem = await sendBack(call, id, destination, outcome);
      outcome =
        problem === null ? await attempt() : { ...outcome, reason: `${outcome.reason}\n${problem}`, isAgents: false };
    }
  } catch (thrown) {
    if (call.signal.aborted) return null;
    if (!(thrown instanceof OrcrError) || thrown.failure.code === "integration_missing") throw thrown;
    const { message, hint } = thrown.failure;
    const remedy = thrown instanceof GitError ? remedyFor(message) : hint;
    const reason = remedy ? `${message} ${remedy}` : message;
    outcome = { status: "rejected", reason, isAgents: false, refusal: thrown.failure };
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
function unfinished({ runtime: { store } }: Call, { id, path, worktree }: Owner): Outcome | null {
  const turn = store.turns.newestOf(id);
  if (!turn || turn.status === "completed" || (worktree.landed && !store.snapshots.anyUnlandedIn(worktree.path)))
    return null;
  const how = turn.semantic_outcome === "rejected" ? "missed its check" : `ended as ${turn.status}`;
  return {
    status: "rejected",
    reason: `Its last turn ${how}. To land it all the same: orcr agent land /${path}`,
    isAgents: false,
  };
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

function failureOf(tried: Tried[]): Failure | null {
  const failed = tried.filter(({ landing }) => landing.reason !== null);
  const first = ERROR_ORDER.flatMap((code) => failed.filter(({ outcome }) => codeOf(outcome) === code))[0];
  if (!first) return null;
  const { landing, outcome } = first;
  const landings = failed.map((one) => one.landing);
  const files = [...new Set(landings.flatMap(({ conflicts }) => conflicts))].sort();
  const opening =
    tried.length === 1
      ? `${landing.path} did not land.`
      : `${failed.length} of ${tried.length} did not land. At ${landing.path}:`;
  return failure(codeOf(outcome), `${opening} ${landing.reason}`, {
    hint: `${nextStep(first)} Its work is kept, and result.landings has each reason.`,
    details: { paths: landings.map(({ path }) => path), files },
  });
}

function codeOf(outcome: Outcome): (typeof ERROR_ORDER)[number] {
  if (outcome.status === "conflict") return "merge_conflict";
  return "refusal" in outcome && outcome.refusal?.code === "not_permitted" ? "not_permitted" : "output_invalid";
}

function nextStep({ landing: { path, retries }, outcome }: Tried): string {
  if (retries > 0) return `Tell it what to do with \`orcr agent resume /${path}\`, and land it again.`;
  if ("isAgents" in outcome && outcome.isAgents) return "With --resolve the agent is asked to mend that.";
  return outcome.status === "conflict"
    ? "Commit, stash or move those files, and land it again."
    : "See to that, and land it again.";
}
