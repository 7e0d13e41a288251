import { rmSync } from "node:fs";
import type { WorkerKind } from "../../core/transaction/effects.js";
import { findWork } from "../../core/workers/workers.js";
import { processEnvironment } from "../../os/environment.js";
import { Home } from "../../os/home.js";
import { takeLock, touchLock } from "../../os/locks/lock.js";
import { dispatch } from "../../services/runtime/dispatch.js";
import { Runtime } from "../../services/runtime/runtime.js";

/** Only a sweep's momentary look, or a second worker with the same token, can be holding the lock. */
const LOCK_WAIT_MS = 1000;

/**
 * The `main` of a process that orcr starts for itself. It has no caller to report to, so it waits out a locked store.
 * If it throws, Node's crash is the report: the next sweep finds the stack in its stderr.
 */
export function runDetached(main: (runtime: Runtime, argument: string) => unknown): void {
  const argument = process.argv[2] ?? "";
  const env = processEnvironment();
  // A worker's argument names its lock. Touching that tells the sweep that it is not stuck.
  const runtime = new Runtime(env, { whileLocked: () => touchLock(new Home(env).lockFile(argument)) });
  void Promise.resolve(main(runtime, argument)).then(() => process.exit());
}

/** The `main` of a worker: claims the work that its token names, and does it. */
export function runWorker(kind: WorkerKind, work: (runtime: Runtime, token: string) => Promise<void>): void {
  runDetached(async (runtime, token) => {
    const { home, store } = runtime;
    // The lock comes before the claim, so that claimed work with a free lock always means a dead worker.
    const lock = takeLock(home.lockFile(token), LOCK_WAIT_MS);
    if (!lock) return;
    if (dispatch(runtime, { type: "WorkerStarted", kind, token, pid: process.pid })) await work(runtime, token);
    else if (!findWork(store, kind, token))
      for (const file of [home.lockFile(token), home.stderrFile(token)]) rmSync(file, { force: true });
    lock.release();
  });
}
