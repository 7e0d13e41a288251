import { releaseAttempt } from "../agents/turns/attempts.js";
import { setInputState } from "../agents/turns/inputs.js";
import { interruptTurn } from "../agents/turns/interrupt-turn.js";
import { endAgent, killDescendants } from "../agents/turns/settle.js";
import type { Tx } from "../agents/tx.js";
import type { NodeRow } from "../store/nodes.js";
import type { RunRow } from "../store/runs.js";
import type { Store } from "../store/store.js";
import { haltRun } from "./lifecycle.js";

// A run owns all below it, except what was started with `--detach`.

const FINAL: RunRow["status"][] = ["completed", "stopped", "timed_out"];

/** Parents first. */
export function ownedBy(store: Store, owner: NodeRow): NodeRow[] {
  return store.nodes.childrenOf(owner.id).flatMap((child) => (child.detached ? [] : [child, ...ownedBy(store, child)]));
}

/** Ends a halted run's agents, or if it is likely to be resumed, only interrupts them. */
export function releaseAgents(tx: Tx, run: RunRow): void {
  const final = FINAL.includes(run.status);
  for (const node of ownedBy(tx.store, run)) (final ? endIfDone : suspend)(tx, node);
  if (final) killDescendants(tx, run);
}

/** Keeps a halted run's queued turns from taking the slots that its other turns are about to free. */
export function callOffQueued(tx: Tx, run: RunRow): void {
  for (const { id } of ownedBy(tx.store, run)) {
    const turn = tx.store.turns.openOf(id);
    if (turn?.status === "queued") interruptTurn(tx, turn);
  }
}

/** Mail that waited for an interrupted turn would keep its agent for ever. A resumed run sends its own again. */
export function dropMail(tx: Tx, run: RunRow): void {
  for (const { id } of ownedBy(tx.store, run)) {
    if (!tx.store.turns.openOf(id))
      for (const letter of tx.store.inputs.unread(id)) setInputState(tx, letter, "dropped");
  }
}

/** Whether a process is still at work for any of these nodes. */
export function anyProcessOf(store: Store, nodes: NodeRow[]): boolean {
  return nodes.some(({ id, kind }) => (kind === "run" ? store.runs.find(id)?.launch : store.attempts.openOf(id)));
}

/** An agent that has done its work was not cut short, and may be asked more later. */
function endIfDone(tx: Tx, { id }: NodeRow): void {
  const agent = tx.store.agents.find(id);
  if (agent?.ended_at === null && tx.store.turns.newestOf(id)?.status === "completed") endAgent(tx, agent, "completed");
}

function suspend(tx: Tx, { id, kind }: NodeRow): void {
  const run = kind === "run" ? tx.store.runs.get(id) : null;
  if (run?.status === "running") haltRun(tx, run, { status: "paused" });
  const turn = tx.store.turns.openOf(id);
  // A question costs nothing while it waits, and may be answered before the run goes on.
  if (turn?.status === "blocked") releaseAttempt(tx, id);
  else if (turn) interruptTurn(tx, turn);
}
