import { OrcrError } from "../../contract/errors.js";
import { MAIN } from "../../contract/path.js";
import type { NodeRow } from "../../store/nodes.js";
import type { TurnRow } from "../../store/turns.js";
import type { WaitRow } from "../../store/waits.js";
import type { Caller } from "../rights/caller.js";
import { resumeCollection } from "../scheduling/gc.js";
import { coveredBy, leadsTo } from "../scheduling/wait-graph.js";
import type { Tx } from "../transaction/tx.js";
import { consumeNotices, releaseNotices } from "../turns/mailbox.js";
import { endIfDone } from "../turns/settle.js";

// While an agent or a run waits for others, it lends them its slot. A wait that could never end is refused.

/** One verb's wait. The verb holds the lock that `id` names, so the sweep can end the wait of one that died. */
export type Wait = Pick<WaitRow, "id" | "waiter_id" | "tree" | "for_mail">;

/** The root caller has no slot to lend, so its `wait` is null. */
export function addWaits({ store }: Tx, { wait, targetIds }: { wait: Wait | null; targetIds: string[] }): void {
  if (!wait) return;
  const waiter = store.nodes.get(wait.waiter_id);
  const between_turns = waiter.kind === "agent" && !store.turns.openOf(waiter.id);
  for (const target_id of targetIds) {
    const row = { ...wait, target_id, between_turns };
    if (!wait.for_mail && leadsTo(store, coveredBy(store, row), waiter.id))
      throw deadlock(waiter, store.nodes.get(target_id));
    store.waits.insert(row, "REPLACE");
  }
}

/** An idle waiter now gets the notices that the wait kept back and didn't report itself. */
export function removeWaits(tx: Tx, { id, targetIds }: { id: string; targetIds: string[] }): void {
  const ended = tx.store.waits.take(id, targetIds).filter((wait) => wait.between_turns);
  const waiterId = ended[0]?.waiter_id;
  if (waiterId === undefined) return;
  releaseNotices(tx, tx.store.agents.get(waiterId), ended);
  endIfDone(tx, waiterId);
}

/** The caller has been shown these turns, so they are no longer new to `wait --new`, and it needs no notice of them. */
export function recordReceipts(tx: Tx, { caller, turns }: { caller: Caller; turns: TurnRow[] }): void {
  for (const turn of turns) {
    tx.store.receipts.record(turn, readerOf(caller));
    if (caller.node) consumeNotices(tx, caller.node.id, turn);
  }
  if (caller.node) resumeCollection(tx, caller.node.id);
}

export function readerOf({ node }: Caller): string {
  return node?.id ?? MAIN;
}

function deadlock(waiter: NodeRow, target: NodeRow): OrcrError {
  const how = target.id === waiter.id ? "itself" : `${target.path}, which in turn waits for it`;
  return new OrcrError("invalid_state", `${waiter.path} would wait for ${how}, and never return.`, {
    hint: "Use `orcr agent send`, which doesn't wait, or end this turn so that the other can go on.",
    details: { waiter: waiter.path, target: target.path },
  });
}
