import { z } from "zod/v3";
import { type ReportOf, resultKind } from "../../contract/envelope.js";
import { type Failure, failure, OrcrError, toFailure } from "../../contract/errors.js";
import { isPattern } from "../../contract/path.js";
import { requireAtRest } from "../../core/changes/intents.js";
import { resumedRun } from "../../core/keys/replay.js";
import { requireOwnDescendant, requireUnconfined } from "../../core/rights/rights.js";
import { findOwner, type Owner } from "../../core/turns/worktree.js";
import type { Call } from "../runtime/call.js";
import { refuseInSandbox } from "../runtime/runtime.js";
import { byPath } from "../tree/rows.js";
import { resolveTargets } from "../views/targets.js";
import { processesGone } from "../waits/processes-gone.js";
import { cleanUpWorktrees, whyNeeded } from "../worktrees/cleanup.js";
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

const USUAL_RETRIES = 2;

/** Lands each agent's work, one after another. What could make all of them fail is refused before the first. */
export async function landAgents(call: Call, request: Request): ReportOf<typeof landingsResult> {
  const { runtime, caller, signal } = call;
  refuseInSandbox(runtime);
  if (request.check !== undefined) requireUnconfined(caller, "run a --check command");
  const { owners, named } = choose(call, request.target);
  const destinations = new Map<string, Destination>();
  for (const owner of owners) {
    const key = sourceOf(owner);
    if (!destinations.has(key) || request.into === owner.worktree.branch)
      destinations.set(key, await findDestination(call, owner, request.into));
  }
  const landings: Landing[] = [];
  for (const owner of owners) {
    call.progress?.(`landing ${landings.length + 1} of ${owners.length}: ${owner.path}`);
    const destination = destinations.get(sourceOf(owner)) as Destination;
    const landing = signal.aborted ? null : await land(call, owner, destination, request, named.has(owner.id));
    if (!landing) return { result: { landings }, error: toFailure(signal.reason) };
    landings.push(landing);
  }
  return { result: { landings }, error: failureOf(landings) };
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
): Promise<Landing | null> {
  const { runtime } = call;
  const { id, path, worktree } = owner;
  const most = request.resolve ? (request.retries ?? USUAL_RETRIES) : 0;
  let retries = 0;
  const attempt = async (): Promise<Outcome> => {
    await processesGone(runtime, [id, ...runtime.store.agents.workingIn(worktree.path)]);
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
    outcome = { status: "rejected", reason: thrown.message, isAgents: false };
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
  return { id, path, status: outcome.status, into: destination.into, commit, conflicts, reason, retries };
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
  const why = findOwner(runtime.store, id)?.worktree.removed === false && (await whyNeeded(runtime, id));
  if (why)
    warn(
      `The worktree of ${path} stays, since it ${why}. Once that has ended, \`orcr agent rm --force /${path}\` gives it up.`,
    );
}

function sourceOf({ worktree }: Owner): string {
  return worktree.checkout ?? worktree.repository;
}

function failureOf(landings: Landing[]): Failure | null {
  const failed = landings.filter(({ reason }) => reason !== null);
  const first = failed.find(({ status }) => status === "conflict") ?? failed[0];
  if (!first) return null;
  const files = [...new Set(failed.flatMap(({ conflicts }) => conflicts))].sort();
  const message = `${failed.length} of ${landings.length} did not land. At ${first.path}: ${first.reason}`;
  return failure(first.status === "conflict" ? "merge_conflict" : "output_invalid", message, {
    hint: "result.landings has each reason, and their worktrees are kept. --resolve has an agent mend its conflict or failed check.",
    details: { paths: failed.map(({ path }) => path), files },
  });
}
