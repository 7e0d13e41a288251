import { OrcrError } from "../../contract/errors.js";
import { LIMITS } from "../../contract/limits.js";
import { isWithin } from "../../contract/path.js";
import type { WorkStatus } from "../../contract/work.js";
import type { WorkItemRow } from "../../store/checklist.js";
import type { StoreReader } from "../../store/store.js";
import { overLimit } from "../failures/turn.js";
import type { Caller } from "../rights/caller.js";
import type { Tx } from "../transaction/tx.js";

/** A resumed run repeats its commands, so when a run adds a title again it gets the item that it had. */
export function addWorkItem(
  { store, now }: Tx,
  { caller: { node, scope }, title, note }: { caller: Caller; title: string; note: string | null },
): number {
  const known = node?.kind === "run" && store.checklist.titled(scope, title);
  if (known) return known.id;
  if (store.checklist.countIn(scope) >= LIMITS.work_items) throw overLimit("work_items", LIMITS.work_items);
  const lineage = node ? [node, ...store.nodes.ancestorsOf(node)] : [];
  const run = lineage.find(({ kind, path }) => kind === "run" && isWithin(scope, path));
  return store.checklist.insert({ scope, run_id: run?.id, title, note, set_status: "pending", created_at: now });
}

export function getWorkItem(store: StoreReader, id: number): WorkItemRow {
  const item = store.checklist.find(id);
  if (item) return item;
  throw new OrcrError("not_found", `There is no work item ${id}.`, {
    hint: "`orcr work ls --all` lists the items, and `orcr work add TITLE` adds one.",
    details: { id },
  });
}

/** A status that is set replaces what the item's turns say, unless it agrees with turns that are still at work. */
export function changeWorkItem(
  { store }: Tx,
  { id, title, note, status }: { id: number; title?: string; note?: string; status?: WorkStatus },
): void {
  const item = getWorkItem(store, id);
  store.checklist.update(item, { title: title ?? item.title, note: note ?? item.note });
  if (!status || (status === "in_progress" && item.status === status)) return;
  store.checklist.followNone(id);
  store.checklist.update(item, { set_status: status });
}

export function removeWorkItems({ store }: Tx, { ids }: { ids: number[] }): void {
  for (const id of ids) store.checklist.remove(getWorkItem(store, id).id);
}

/** Frees the item to follow this turn or this team. It is refused if another turn is working on it. */
export function takeWorkItem(
  { store }: Tx,
  id: number,
  { turnId, teamId }: { turnId?: number; teamId?: number },
): void {
  const { title } = getWorkItem(store, id);
  const other = store.checklist.otherAtWork(id, turnId ?? null, teamId ?? null);
  if (other) {
    throw new OrcrError("invalid_state", `${other.path} is already working on item ${id}, "${title}".`, {
      hint: `Wait for it with \`orcr agent wait /${other.path}\`, or take the item back: orcr work set ${id} pending`,
      retryable: true,
      details: { id, path: other.path },
    });
  }
  store.checklist.followNone(id);
}
