import type { NodeRow } from "../../store/nodes.js";
import type { RunRow } from "../../store/runs.js";
import type { StoreReader } from "../../store/store.js";
import { runBacklog } from "../scheduling/backlog.js";
import { resumeCollection } from "../scheduling/gc.js";
import { schedule, type Tx } from "../transaction/tx.js";
import { releaseAttempt } from "../turns/attempts.js";
import { setInputState } from "../turns/inputs.js";
import { killDescendants } from "../turns/settle.js";
import { haltRun } from "./lifecycle.js";

// A run owns all below it, except what was started with `--detach`.

const FINAL: RunRow["status"][] = ["completed", "stopped", "timed_out"];

/** Parents first. */
export function ownedBy(store: StoreReader, owner: NodeRow): NodeRow[] {
  return store.nodes.childrenOf(owner.id).flatMap((child) => (child.detached ? [] : [child, ...ownedBy(store, child)]));
}

/** Ends a halted run's agents. If the run is likely to be resumed, it only interrupts them. */
export function releaseAgents(tx: Tx, run: RunRow): void {
  if (FINAL.includes(run.status)) {
    // An agent that has done its work was not cut short, and may be asked more later.
    schedule(tx, { do: "end_if_done" }, tx.store.nodes.liveOwnedBy(run.id, ["completed"]));
    killDescendants(tx, run);
  } else suspend(tx, run);
  runBacklog(tx);
}

/** Drops the unread mail of a halted run's agents, which would keep them for ever. A resumed run sends its own again. */
export function dropMail(tx: Tx, run: RunRow): void {
  for (const id of tx.store.nodes.ownedWithMail(run.id)) {
    if (tx.store.turns.openOf(id)) continue;
    for (const letter of tx.store.inputs.unread(id)) setInputState(tx, letter, "dropped");
    resumeCollection(tx, id);
  }
}

/** Whether a process is still at work for any of these nodes. */
export function anyProcessOf(store: StoreReader, nodes: NodeRow[]): boolean {
  return nodes.some(({ id, kind }) => (kind === "run" ? store.runs.find(id)?.launch : store.attempts.openOf(id)));
}

function suspend(tx: Tx, run: RunRow): void {
  const { attempts, nodes, runs, turns } = tx.store;
  const owned = new Set(nodes.liveOwnedBy(run.id));
  for (const inner of runs.supervised())
    if (inner.status === "running" && owned.has(inner.ordinal)) haltRun(tx, inner, "Paused");
  // A question costs nothing while it waits, and may be answered before the run goes on.
  for (const { agent_id, turn_id } of attempts.awaitingAnswers())
    if (owned.has(nodes.get(agent_id).ordinal)) releaseAttempt(tx, turns.get(turn_id));
  schedule(tx, { do: "interrupt" }, nodes.liveOwnedBy(run.id, ["queued", "running"]));
}
