import { deadlineOf } from "../../core/runs/execution.js";
import { findWork, isOverdue, isStuck, type Work } from "../../core/workers/workers.js";
import { readOwnFile } from "../../os/files.js";
import { isLocked, wasTouchedWithin } from "../../os/locks/lock.js";
import { isInRole, signal } from "../../os/processes/family.js";
import { roleOf } from "../../os/processes/programs.js";
import { type ProcessEntry, readProcessTable } from "../../os/processes/table.js";
import { dispatch } from "../runtime/dispatch.js";
import type { Runtime } from "../runtime/runtime.js";

/** A worker that can't get at the store may have an outcome to write. It touches its lock this often at least. */
const TOUCH_MS = 5000;

/** Acts on a worker that never came, is stuck or has died. */
export async function checkWorker(runtime: Runtime, work: Work): Promise<void> {
  const { home, store } = runtime;
  const { kind, token, row } = work;
  const now = Date.now();
  // Node writes a crash's stack to stderr, also when it can't load orcr or runs out of memory.
  const readStderr = (): string | null => readOwnFile(home.stderrFile(token)) || null;
  const isWorker = (entry: ProcessEntry): boolean => isInRole(entry, roleOf(work));
  if (row.pid === null) {
    // From a process that is still there, it may be no more than a warning.
    const crashed = readStderr() !== null && !readProcessTable().some(isWorker);
    if (crashed || isOverdue(work, now))
      dispatch(runtime, { type: "WorkerMissing", seen: work, stack: crashed ? readStderr() : null });
    return;
  }
  if (isLocked(home.lockFile(token))) {
    if (work.kind === "supervisor" && work.row.status === "running" && deadlineOf(work.row) <= now)
      dispatch(runtime, { type: "CommandEnded", token, end: { how: "overdue" } });
    if (!isStuck(store, work, now) || wasTouchedWithin(home.lockFile(token), TOUCH_MS)) return;
    if (readProcessTable(row.pid).some(isWorker)) signal(row.pid, "SIGKILL");
  }
  // It may have finished, and so freed its lock, since `work` was read.
  if (!findWork(store, kind, token)) return;
  await (await import("./dead-worker.js")).cleanUpAfter(runtime, work, readStderr);
}
