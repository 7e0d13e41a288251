import { randomUUID } from "node:crypto";
import { rmSync } from "node:fs";
import { OrcrError } from "../../contract/errors.js";
import { takeLock } from "../../os/lock.js";
import type { NodeRow } from "../../store/nodes.js";
import type { Call } from "../call.js";
import { releaseNotices } from "../mail/mailbox.js";
import { transition } from "../transition.js";
import { restIfDone } from "../turns/settle.js";
import type { Tx } from "../tx.js";
import { coveredBy, leadsTo } from "./wait-graph.js";

export interface WaitKind {
  /** The targets' descendants are awaited too, those yet to start included. */
  tree?: boolean;
  /** The wait can end while its targets work on, as one for a message does, so it is never refused. */
  forMail?: boolean;
}

/**
 * Records that the calling agent or run waits for these nodes, until its envelope is out. That lends them its slot.
 * A wait that could never end is refused. A verb that has more to do can end it sooner, with the function returned.
 */
export function beginWait(
  tx: Tx,
  call: Call,
  targetIds: string[],
  { tree = false, forMail = false }: WaitKind = {},
): (() => void) | null {
  const { node: waiter, agent } = call.caller;
  if (!waiter) return null;
  const { store, home } = tx;
  const id = randomUUID();
  const lock = takeLock(home.lockFile(id), 1000);
  let ended = false;
  const end = (): void => {
    if (ended) return;
    ended = true;
    try {
      transition(call.runtime, (later) => endWait(later, id));
    } finally {
      lock?.release();
    }
  };
  call.afterReport(end);
  const between_turns = agent !== null && !store.turns.openOf(agent.id);
  for (const target_id of targetIds) {
    const wait = { id, waiter_id: waiter.id, target_id, tree, for_mail: forMail, between_turns };
    if (!forMail && leadsTo(store, coveredBy(store, wait), waiter.id))
      throw deadlock(waiter, store.nodes.get(target_id));
    store.waits.insert(wait, "REPLACE");
  }
  return end;
}

/** `beginWait` in a transaction of its own, if there is anything to record and the store can be written. */
export function beginWaitNow(call: Call, targetIds: string[], kind?: WaitKind): (() => void) | null {
  const { runtime, caller } = call;
  if (!caller.node || runtime.sandboxed || targetIds.length === 0) return null;
  return transition(runtime, (tx) => beginWait(tx, call, targetIds, kind));
}

/** The waiter now gets the notices that the wait held back and didn't report. */
export function endWait(tx: Tx, id: string): void {
  const holding = tx.store.waits.rowsOf(id).filter((wait) => wait.between_turns);
  tx.store.waits.remove(id);
  rmSync(tx.home.lockFile(id), { force: true });
  const waiterId = holding[0]?.waiter_id;
  if (waiterId === undefined) return;
  releaseNotices(tx, tx.store.agents.get(waiterId), holding);
  restIfDone(tx, waiterId);
}

function deadlock(waiter: NodeRow, target: NodeRow): OrcrError {
  const how = target.id === waiter.id ? "itself" : `${target.path}, which in turn waits for it`;
  return new OrcrError("invalid_state", `${waiter.path} would wait for ${how}, and never return.`, {
    hint: "Use `orcr agent send`, which doesn't wait, or end this turn so that the other can go on.",
    details: { waiter: waiter.path, target: target.path },
  });
}
