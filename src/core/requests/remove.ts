import type { NodeRow } from "../../store/nodes.js";
import type { StoreReader } from "../../store/store.js";
import type { TrashRow } from "../../store/trash.js";
import { deleteNode } from "../scheduling/backlog.js";
import type { Tx } from "../transaction/tx.js";

// Deleting ended agents and runs, for `agent rm` and `prune`.

export const KEEP_REASONS = ["run", "descendant", "worktree", "processes"] as const;
type KeepReason = (typeof KEEP_REASONS)[number];

/** Deleting this many log entries takes one unit of `tx.room`. */
const ENTRIES_PER_UNIT = 20;

/** What `prune` goes by. `agent rm` has made its checks before, and only spares what has become needed since. */
export interface Retention {
  cutoff: number;
  /** The nodes whose worktree holds work. */
  withWork: Set<string>;
}

interface Deleted {
  removed: NodeRow[];
  /** Old enough, and yet needed. */
  kept: { node: NodeRow; reason: KeepReason }[];
  /** The index of the first id that it has not looked at. */
  next: number;
  more: boolean;
}

/** Deletes as many as it has room for, from the index `from`. Each is checked here, since time has passed. */
export function deleteNodes(
  tx: Tx,
  { ids, from, retention }: { ids: string[]; from: number; retention: Retention | null },
): Deleted {
  const { events, nodes } = tx.store;
  const [removed, kept]: [Deleted["removed"], Deleted["kept"]] = [[], []];
  let next = from;
  for (; next < ids.length && tx.room > 0; next++) {
    const node = nodes.find(ids[next] as string);
    tx.room--;
    if (!node || !(retention ? isOld(node, retention) : isRemovable(tx.store, node))) continue;
    const reason = retention && reasonToKeep(tx.store, node, retention);
    if (reason) kept.push({ node, reason });
    else {
      tx.room -= events.lastSeqOf(node.id) / ENTRIES_PER_UNIT;
      deleteNode(tx, node);
      removed.push(node);
    }
  }
  return { removed, kept, next, more: next < ids.length };
}

export function isOld({ ended_at }: NodeRow, { cutoff }: Retention): boolean {
  return ended_at !== null && ended_at <= cutoff;
}

/** Why an old node must stay, if it must. For a dry run, `gone` has the nodes that would have been deleted by now. */
export function reasonToKeep(
  store: StoreReader,
  node: NodeRow,
  retention: Retention,
  gone?: Set<string>,
): KeepReason | null {
  if (runsNeeding(store, node).some((run) => !gone?.has(run.id))) return "run";
  if (!store.nodes.descendantsOf(node.id).every((below) => isOld(below, retention))) return "descendant";
  if (retention.withWork.has(node.id)) return "worktree";
  return isLive(store, node) ? "processes" : null;
}

function isRemovable(store: StoreReader, node: NodeRow): boolean {
  return !isLive(store, node) && !pausedRunNeeding(store, node);
}

export function pausedRunNeeding(store: StoreReader, node: NodeRow): NodeRow | undefined {
  return runsNeeding(store, node).find(({ id }) => store.runs.get(id).status === "paused");
}

/** An ended node counts as live until its processes have gone. */
export function isLive(store: StoreReader, node: NodeRow): boolean {
  if (node.ended_at === null) return true;
  return Boolean(node.kind === "agent" ? store.attempts.openOf(node.id) : store.runs.find(node.id)?.launch);
}

/** The runs that would do a step again without this node: those above it, and those that gave it a turn or mail. */
function runsNeeding(store: StoreReader, node: NodeRow): NodeRow[] {
  const above = store.nodes.ancestorsOf(node).filter(({ kind }) => kind === "run");
  return [...above, ...store.keys.runsWithStepAt(node.id).map((id) => store.nodes.get(id))];
}

export function emptyTrash({ store }: Tx, { nodes }: { nodes: TrashRow[] }): void {
  for (const { id } of nodes) store.trash.remove(id);
}

/** The caller found these unused among the nodes up to the ordinal `seen`, so only newer nodes are looked at. */
export function forgetBudgets({ store: { budgets } }: Tx, { ids, seen }: { ids: string[]; seen: number }): void {
  const used = new Set(budgets.inUse(seen));
  for (const id of ids) if (!used.has(id)) budgets.remove(id);
}
