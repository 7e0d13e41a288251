import type { NodeRow } from "../store/nodes.js";
import type { Store } from "../store/store.js";
import type { Call } from "./call.js";
import { removeNodes } from "./remove.js";
import { isLive, runsNeeding, worktreeLeftBy } from "./retention.js";

export const KEEP_REASONS = ["run", "descendant", "worktree", "processes"] as const;
type KeepReason = (typeof KEEP_REASONS)[number];

export interface Pruning {
  removed: NodeRow[];
  /** Old enough, and yet needed. */
  kept: { node: NodeRow; reason: KeepReason }[];
}

/** Deletes the agents and runs that had ended by `cutoff`, or with `dryRun` only says which. */
export async function prune(call: Call, cutoff: number, dryRun: boolean): Promise<Pruning> {
  const { store } = call.runtime;
  const kept: Pruning["kept"] = [];
  const gone = new Set<string>();
  const isOld = ({ ended_at }: NodeRow): boolean => ended_at !== null && ended_at <= cutoff;
  const mayGo = (node: NodeRow): boolean => {
    if (!isOld(node)) return false;
    const reason = reasonToKeep(store, node, isOld, gone);
    if (reason) kept.push({ node, reason });
    else gone.add(node.id);
    return reason === null;
  };
  const ids = store.nodes.idsEndedBy(cutoff);
  const removed = dryRun
    ? store.db.snapshot(() => ids.flatMap((id) => store.nodes.find(id) ?? []).filter(mayGo))
    : await removeNodes(call, ids, mayGo);
  return { removed, kept };
}

function reasonToKeep(
  store: Store,
  node: NodeRow,
  isOld: (node: NodeRow) => boolean,
  gone: Set<string>,
): KeepReason | null {
  if (runsNeeding(store, node).some((run) => !gone.has(run.id))) return "run";
  if (!store.nodes.descendantsOf(node.id).every(isOld)) return "descendant";
  if (worktreeLeftBy(store, node)) return "worktree";
  return isLive(store, node) ? "processes" : null;
}
