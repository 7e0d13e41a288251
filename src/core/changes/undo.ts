import { listPaths, pathsOf } from "../../contract/changes.js";
import { printable } from "../../contract/clip.js";
import type { Restoration } from "../../store/intents.js";
import type { StoreReader } from "../../store/store.js";
import { logForAgent, type Tx } from "../transaction/tx.js";

/** The files have been written. */
export function recordRestoration(tx: Tx, agentId: string, { turns }: Restoration): void {
  const { snapshots } = tx.store;
  const newest = tx.store.turns.newestOf(agentId)?.number ?? null;
  const rows = turns.map(({ id, undo }) => snapshots.update(snapshots.get(id), { undo, undone_after: undo && newest }));
  const data = { turns: rows.map(({ number }) => number).sort((a, b) => a - b), undone: rows.some(({ undo }) => undo) };
  logForAgent(tx, agentId, { type: "restored", data });
}

/** What the agent has yet to hear of undos, to go before its next prompt. */
export function undoNote({ snapshots, turns }: StoreReader, agentId: string): string | null {
  const lines = snapshots.untoldOf(agentId).map(({ id, number, undone_after }) => {
    const files = listPaths(pathsOf(turns.get(id).changes?.files ?? []), 20);
    const what = undone_after === null ? "were put back after their undo" : "were undone";
    // A name may have a line break, which must not begin a line of the prompt.
    return `The changes of your turn ${number} ${what}, in: ${printable(files)}.`;
  });
  return lines.length === 0
    ? null
    : `[notice from orcr]\n${lines.join("\n")} Read those files again before you rely on them.`;
}

export function markTold({ store: { snapshots } }: Tx, agentId: string): void {
  for (const row of snapshots.untoldOf(agentId)) snapshots.update(row, { told_undone: row.undone_after !== null });
}
