import { z } from "zod/v3";
import { type ReportOf, resultKind, timeSchema } from "../../contract/envelope.js";
import { toFailure } from "../../contract/errors.js";
import { isOld, KEEP_REASONS, type Retention, reasonToKeep } from "../../core/requests/remove.js";
import { requireUnconfined } from "../../core/rights/rights.js";
import { findOwner } from "../../core/turns/worktree.js";
import { isoTime } from "../../os/time.js";
import type { NodeRow } from "../../store/nodes.js";
import type { StoreReader } from "../../store/store.js";
import type { Call } from "../runtime/call.js";
import type { Runtime } from "../runtime/runtime.js";
import { inBatches } from "../runtime/slices.js";
import { hasRemains } from "../worktrees/checkout.js";
import { cleanUpWorktrees, whyNeeded } from "../worktrees/cleanup.js";
import { type Removal, removeNodes, worktreeLeftBy } from "./remove.js";

export const pruningResult = resultKind("pruning", () => {
  const node = z.object({ id: z.string().uuid(), path: z.string() });
  return {
    dry_run: z.boolean(),
    cutoff: timeSchema,
    agents: z.array(node).describe("Those that were deleted, or would be."),
    runs: z.array(node),
    kept: z.array(node.extend({ reason: z.enum(KEEP_REASONS) })).describe("Old enough, but still needed."),
  };
});

/** Deletes the agents and runs that ended at least `olderThanMs` ago, or with `dryRun` only says which. */
export async function prune(call: Call, olderThanMs: number, dryRun: boolean): ReportOf<typeof pruningResult> {
  if (!dryRun) requireUnconfined(call.caller, "prune the store");
  const { store } = call.runtime;
  const cutoff = Date.now() - olderThanMs;
  const ids = store.nodes.idsEndedBy(cutoff);
  const retention = { cutoff, withWork: await worktreesWithWork(call, ids, dryRun) };
  const { removed, kept } = dryRun
    ? store.db.snapshot(() => planRemoval(store, ids, retention))
    : await removeNodes(call, ids, retention);
  if (!dryRun) forgetUnusedBudgets(call.runtime);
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

/** They are found before the transaction, since that reads every node. */
function forgetUnusedBudgets(runtime: Runtime): void {
  const { budgets, nodes } = runtime.store;
  const seen = nodes.lastOrdinal();
  const used = new Set(budgets.inUse());
  const unused = budgets.ids().filter((id) => !used.has(id));
  inBatches(runtime, unused, (ids) => ({ type: "BudgetsUnused", ids, seen }));
}

function planRemoval(store: StoreReader, ids: string[], retention: Retention): Removal {
  const { removed, kept }: Removal = { removed: [], kept: [] };
  const gone = new Set<string>();
  for (const node of ids.flatMap((id) => store.nodes.find(id) ?? []).filter((one) => isOld(one, retention))) {
    const reason = reasonToKeep(store, node, retention, gone);
    if (reason) kept.push({ node, reason });
    else {
      removed.push(node);
      gone.add(node.id);
    }
  }
  return { removed, kept };
}

/** First removes the worktrees whose work has been merged since their agents ended. A dry run only looks at them. */
async function worktreesWithWork({ runtime, signal }: Call, ids: string[], dryRun: boolean): Promise<Set<string>> {
  const withWork = new Set<string>();
  // One that counts as removed may have remains, if its cleanup was killed.
  const owners = ids.flatMap((id) => findOwner(runtime.store, id) ?? []);
  for (const { id } of owners.filter((owner) => !owner.worktree.removed || hasRemains(owner))) {
    if (!dryRun && !signal.aborted) await cleanUpWorktrees(runtime, [id]);
    const spare = dryRun && !signal.aborted && !(await whyNeeded(runtime, id));
    if (!spare && worktreeLeftBy(runtime.store, id)) withWork.add(id);
  }
  return withWork;
}
