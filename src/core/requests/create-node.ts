import { OrcrError } from "../../contract/errors.js";
import { newPath, RANDOM_CHARS } from "../../contract/path.js";
import { sha256 } from "../../os/hash.js";
import type { NodeRow } from "../../store/nodes.js";
import { overLimit } from "../failures/turn.js";
import type { Tx } from "../transaction/tx.js";

/** For each transaction, how many nodes are below those that it has added to. */
const counts = new WeakMap<Tx, Map<string, number>>();

export interface NewNode {
  id: string;
  kind: NodeRow["kind"];
  path: string;
  detached: boolean;
  /** Besides its parent's. */
  budgetIds: string[];
  /** Its parent's if left out. */
  loopDataDir?: string;
}

/** Places a node in the tree and below its parent, within the limits on both. */
export function createNode(tx: Tx, parent: NodeRow | null, node: NewNode): NodeRow {
  const { id, kind, path, detached } = node;
  const depth = (parent?.depth ?? 0) + (kind === "agent" ? 1 : 0);
  if (parent) requireRoomBelow(tx, parent, depth);
  if (parent && kind === "agent") requireRoomInRuns(tx, parent);
  requirePathFree(tx, path);
  tx.store.nodes.insert({
    id,
    kind,
    path,
    parent_id: parent?.id ?? null,
    depth,
    detached,
    budget_ids: [...(parent?.budget_ids ?? []), ...node.budgetIds],
    loop_data_dir: node.loopDataDir ?? parent?.loop_data_dir ?? null,
    created_at: tx.now,
  });
  return tx.store.nodes.get(id);
}

/** Fills in each `{rand}` of a template. */
export function drawPath(tx: Tx, template: string): string {
  const draw = (): string => Number.parseInt(sha256(tx.newId()).slice(0, 12), 16).toString(36).slice(-RANDOM_CHARS);
  return newPath(template.replaceAll("{rand}", draw));
}

export function requirePathFree({ store }: Tx, path: string): void {
  const holder = store.nodes.liveAt(path);
  if (!holder) return;
  const verb = holder.kind === "agent" ? "agent kill" : "workflow stop";
  const origin = holder.parent_id === null ? "" : ` It was started by ${store.nodes.get(holder.parent_id).path}.`;
  throw new OrcrError("path_in_use", `A live ${holder.kind} already has the path ${path}.${origin}`, {
    hint: `Pick another path ({rand} makes one unique). If that one is yours, free it with: orcr ${verb} /${path}`,
    details: { path, id: holder.id },
  });
}

function requireRoomInRuns(tx: Tx, parent: NodeRow): void {
  const { store } = tx;
  for (const { id, kind, ordinal } of [parent, ...store.nodes.ancestorsOf(parent)]) {
    const max = kind === "run" ? store.runs.get(id).max_agents : null;
    // All below a run are newer than it, which usually spares counting them.
    if (max === null || store.nodes.lastOrdinal() - ordinal < max) continue;
    if (countWithOneMore(tx, id, () => store.nodes.countAgentsBelow(id)) > max) throw overLimit("max_agents", max);
  }
}

function requireRoomBelow(tx: Tx, parent: NodeRow, depth: number): void {
  const { max_depth, max_descendants } = tx.config;
  if (depth > max_depth) throw overLimit("max_depth", max_depth);
  // The topmost agent has the most descendants.
  const top = [parent, ...tx.store.nodes.ancestorsOf(parent)].findLast((node) => node.kind === "agent");
  if (top && countWithOneMore(tx, top.id, () => tx.store.nodes.countDescendants(top.id)) > max_descendants)
    throw overLimit("max_descendants", max_descendants);
}

/** Counts the nodes below one only once in a transaction, which may add many. */
function countWithOneMore(tx: Tx, id: string, count: () => number): number {
  const known = counts.get(tx) ?? new Map<string, number>();
  const total = (known.get(id) ?? count()) + 1;
  counts.set(tx, known.set(id, total));
  return total;
}
