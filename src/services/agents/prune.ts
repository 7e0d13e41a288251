import { z } from "zod/v3";
import { type ReportOf, resultKind, timeSchema } from "../../contract/envelope.js";
import { toFailure } from "../../contract/errors.js";
import { isLive, runsNeeding, worktreeLeftBy } from "../../core/requests/remove.js";
import { requireUnconfined } from "../../core/rights/rights.js";
import { findOwner } from "../../core/turns/worktree.js";
import { isoTime } from "../../os/time.js";
import type { NodeRow } from "../../store/nodes.js";
import type { Store } from "../../store/store.js";
import type { Call } from "../runtime/call.js";
import { inBatches } from "../runtime/slices.js";
import { cleanUpWorktrees } from "../worktrees/cleanup.js";
import { needsWorktree } from "../worktrees/needed.js";
import { removeNodes } from "./remove.js";

const KEEP_REASONS = ["run", "descendant", "worktree", "processes"] as const;
type KeepReason = (typeof KEEP_REASONS)[number];

export const pruningResult = resultKind("pruning", () => {
  const node = z.object({ id: z.string().uuid(), path: z.string() });
  return z.object({
    dry_run: z.boolean(),
    cutoff: timeSchema,
    agents: z.array(node).describe("Those that were deleted, or would be."),
    runs: z.array(node),
    kept: z.array(node.extend({ reason: z.enum(KEEP_REASONS) })).describe("Old enough, but still needed."),
  });
});

/** Deletes the agents and runs that ended at least `olderThanMs` ago, or with `dryRun` only says which. */
export async function prune(call: Call, olderThanMs: number, dryRun: boolean): ReportOf<typeof pruningResult> {
  if (!dryRun) requireUnconfined(call.caller, "prune the store");
  const { store } = call.runtime;
  const cutoff = Date.now() - olderThanMs;
  const kept: { node: NodeRow; reason: KeepReason }[] = [];
  const gone = new Set<string>();
  const ids = store.nodes.idsEndedBy(cutoff);
  const spare = await spareWorktrees(call, ids, dryRun);
  const isOld = ({ ended_at }: NodeRow): boolean => ended_at !== null && ended_at <= cutoff;
  const mayGo = (node: NodeRow): boolean => {
    if (!isOld(node)) return false;
    const reason = reasonToKeep(store, node, isOld, gone, spare);
    if (reason) kept.push({ node, reason });
    else gone.add(node.id);
    return reason === null;
  };
  const removed = dryRun
    ? store.db.snapshot(() => ids.flatMap((id) => store.nodes.find(id) ?? []).filter(mayGo))
    : await removeNodes(call, ids, mayGo);
  if (!dryRun) forgetBudgets(call);
  const brief = ({ id, path }: NodeRow): Pick<NodeRow, "id" | "path"> => ({ id, path });
  return {
    result: {
      dry_run: dryRun,
      cutoff: isoTime(cutoff),
      agents: removed.filter(({ kind }) => kind === "agent").map(brief),
      runs: removed.filter(({ kind }) => kind === "run").map(brief),
      kept: kept.map(({ node, reason }) => ({ ...brief(node), reason })),
    },
    error: call.signal.aborted ? toFailure(call.signal.reason) : null,
  };
}

/** Finding the unused ones reads every node, so a transaction looks only at the nodes that came since. */
function forgetBudgets({ runtime }: Call): void {
  const { budgets, nodes } = runtime.store;
  const seen = nodes.lastOrdinal();
  const before = new Set(budgets.inUse());
  inBatches(
    runtime,
    budgets.ids().filter((id) => !before.has(id)),
    (_tx, batch) => {
      const used = new Set(budgets.inUse(seen));
      for (const id of batch) if (!used.has(id)) budgets.remove(id);
    },
  );
}

/** Removes the worktrees whose work has been merged since their agents ended. A dry run gives their owners instead. */
async function spareWorktrees({ runtime, signal }: Call, ids: string[], dryRun: boolean): Promise<Set<string>> {
  const spare = new Set<string>();
  for (const id of ids.filter((one) => findOwner(runtime.store, one)?.worktree.removed === false)) {
    if (signal.aborted) break;
    if (!dryRun) await cleanUpWorktrees(runtime, [id]);
    else if (!(await needsWorktree(runtime, id))) spare.add(id);
  }
  return spare;
}

function reasonToKeep(
  store: Store,
  node: NodeRow,
  isOld: (node: NodeRow) => boolean,
  gone: Set<string>,
  spare: Set<string>,
): KeepReason | null {
  if (runsNeeding(store, node).some((run) => !gone.has(run.id))) return "run";
  if (!store.nodes.descendantsOf(node.id).every(isOld)) return "descendant";
  if (worktreeLeftBy(store, node) && !spare.has(node.id)) return "worktree";
  return isLive(store, node) ? "processes" : null;
}
