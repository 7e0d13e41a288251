import { randomUUID } from "node:crypto";
import { rmSync } from "node:fs";
import { OrcrError } from "../../contract/errors.js";
import { coveredBy, leadsTo } from "../../core/scheduling/wait-graph.js";
import type { Tx } from "../../core/transaction/tx.js";
import { releaseNotices } from "../../core/turns/mailbox.js";
import { restIfDone } from "../../core/turns/settle.js";
import { takeLock } from "../../os/lock.js";
import type { NodeRow } from "../../store/nodes.js";
import type { Call } from "../runtime/call.js";
import type { Runtime } from "../runtime/runtime.js";
import { inBatches } from "../runtime/slices.js";

export interface WaitKind {
  /** The targets' descendants are awaited too, those yet to start included. */
  tree?: boolean;
  /** The wait can end while its targets work on, as one for a message does, so it is never refused. */
  forMail?: boolean;
}

export interface Wait {
  /** Lends the caller's slot to these nodes too. A wait that could never end is refused. */
  add(tx: Tx, targetIds: string[]): void;
  /** For a verb that has more to do. Otherwise it ends once the envelope is out. */
  end(): void;
}

/** A wait of the calling agent or run, for no one yet. The root caller's waits are not recorded. */
export function openWait(call: Call, { tree = false, forMail = false }: WaitKind = {}): Wait | null {
  const { node: waiter, agent } = call.caller;
  if (!waiter) return null;
  const { store, home } = call.runtime;
  const id = randomUUID();
  const lock = takeLock(home.lockFile(id), 1000);
  let ended = false;
  const end = (): void => {
    if (ended) return;
    ended = true;
    try {
      endWait(call.runtime, id);
    } finally {
      lock?.release();
    }
  };
  call.afterReport(end);
  const add = (_tx: Tx, targetIds: string[]): void => {
    const between_turns = agent !== null && !store.turns.openOf(agent.id);
    for (const target_id of targetIds) {
      const wait = { id, waiter_id: waiter.id, target_id, tree, for_mail: forMail, between_turns };
      if (!forMail && leadsTo(store, coveredBy(store, wait), waiter.id))
        throw deadlock(waiter, store.nodes.get(target_id));
      store.waits.insert(wait, "REPLACE");
    }
  };
  return { add, end };
}

/** Records that the caller waits for these few nodes, until its envelope is out. */
export function beginWait(tx: Tx, call: Call, targetIds: string[], kind?: WaitKind): void {
  openWait(call, kind)?.add(tx, targetIds);
}

/** Begins a wait for any number, if there is anything to record and the store can be written. Returns what ends it. */
export function beginWaitNow(call: Call, targetIds: string[], kind?: WaitKind): (() => void) | null {
  const wait = call.runtime.sandboxed || targetIds.length === 0 ? null : openWait(call, kind);
  if (wait) inBatches(call.runtime, targetIds, wait.add);
  return wait?.end ?? null;
}

/** The waiter now gets the notices that the wait held back and didn't report. */
export function endWait(runtime: Runtime, id: string): void {
  const { store, home } = runtime;
  inBatches(runtime, store.waits.targetsOf(id), (tx, targetIds) => {
    const holding = store.waits.take(id, targetIds).filter((wait) => wait.between_turns);
    const waiterId = holding[0]?.waiter_id;
    if (waiterId === undefined) return;
    releaseNotices(tx, store.agents.get(waiterId), holding);
    restIfDone(tx, waiterId);
  });
  rmSync(home.lockFile(id), { force: true });
}

function deadlock(waiter: NodeRow, target: NodeRow): OrcrError {
  const how = target.id === waiter.id ? "itself" : `${target.path}, which in turn waits for it`;
  return new OrcrError("invalid_state", `${waiter.path} would wait for ${how}, and never return.`, {
    hint: "Use `orcr agent send`, which doesn't wait, or end this turn so that the other can go on.",
    details: { waiter: waiter.path, target: target.path },
  });
}
