import { rmSync } from "node:fs";
import { takeLock } from "../../os/lock.js";
import type { Task } from "../../store/backlog.js";
import type { Runtime } from "../runtime.js";
import { inSlices } from "../slices.js";
import { transition } from "../transition.js";
import { schedule } from "../tx.js";
import { workOff } from "./backlog.js";
import { collectGarbage } from "./gc.js";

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
    return workOff(tx);
  });
}

/** For `tick`. The alarm goes off each second while work is overdue, so all but one leave it. */
export async function drainOverdue(runtime: Runtime): Promise<void> {
  const { store, home } = runtime;
  if (store.backlog.next() === null && store.agents.dueForCollection(Date.now(), 1).length === 0) return;
  const file = home.lockFile("drain");
  const lock = takeLock(file, 0);
  if (!lock) return;
  try {
    await inSlices(runtime, (tx) => {
      tx.job = 0;
      workOff(tx);
      collectGarbage(tx);
      return tx.room <= 0;
    });
  } finally {
    rmSync(file, { force: true });
    lock.release();
  }
}
