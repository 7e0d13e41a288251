import { workOff } from "../../core/scheduling/backlog.js";
import { collectGarbage } from "../../core/scheduling/gc.js";
import { schedule, type Tx } from "../../core/transaction/tx.js";
import type { Task } from "../../store/backlog.js";
import { transition } from "./dispatch.js";
import type { Runtime } from "./runtime.js";
import { inSlices } from "./slices.js";

/** A process that has not worked on the backlog for this long is taken to have died or been suspended. */
const TAKE_OVER_MS = 2000;

/** Schedules the task for these nodes, and returns when it is done. */
export function doToAll(runtime: Runtime, task: Task, ordinals: number[]): Promise<void> {
  const job = transition(runtime, (tx) => {
    schedule(tx, task, ordinals);
    return tx.job;
  });
  return drain(runtime, job);
}

/** Returns when this job of the backlog is done, with all that followed from it. Job 0 is the whole backlog. */
export async function drain(runtime: Runtime, job: number | null): Promise<void> {
  if (job === null || runtime.store.backlog.next(job) === null) return;
  await inSlices(runtime, (tx) => {
    tx.job = job;
    return noteProgress(tx, workOff(tx));
  });
}

/** For `tick`. The alarm goes off each second while work is overdue, so it leaves what another process is doing. */
export async function drainOverdue(runtime: Runtime): Promise<void> {
  const { agents, backlog } = runtime.store;
  if (backlog.next() === null && agents.dueForCollection(Date.now(), 1).length === 0) return;
  if (msSinceDrained(runtime) < TAKE_OVER_MS) return;
  await inSlices(runtime, (tx) => {
    tx.job = 0;
    workOff(tx);
    collectGarbage(tx);
    return noteProgress(tx, tx.room <= 0);
  });
}

/** While this stays small, a run with many agents that has yet to come to rest is not stuck. */
export function msSinceDrained({ store }: Runtime): number {
  return Math.abs(Date.now() - (store.meta.get("drained_at") ?? 0));
}

function noteProgress({ store }: Tx, more: boolean): boolean {
  if (more) store.meta.set("drained_at", Date.now());
  return more;
}
