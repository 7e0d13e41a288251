import { rmSync } from "node:fs";
import { processEnvironment } from "../../os/environment.js";
import { takeLock } from "../../os/lock.js";
import { transition } from "../../services/runtime/dispatch.js";
import { Runtime } from "../../services/runtime/runtime.js";
import { supervise } from "./supervise.js";

/** Only a momentary look, or a second supervisor of this execution, can be holding its lock. */
const LOCK_WAIT_MS = 1000;

async function main(runId: string, launch: string): Promise<void> {
  const shutdown = new AbortController();
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, () => shutdown.abort());
  const runtime = new Runtime(processEnvironment(), { whileLocked() {} });
  const lockFile = runtime.home.lockFile(launch);
  // The lock comes before the claim, so that a claimed run with a free lock always means a dead supervisor.
  const lock = takeLock(lockFile, LOCK_WAIT_MS);
  if (!lock) return;
  const run = transition(runtime, ({ store }) => {
    const found = store.runs.find(runId);
    if (found?.launch !== launch || found.pid !== null) return null;
    store.runs.update(found, { pid: process.pid });
    return found;
  });
  if (run) await supervise(runtime, run, shutdown.signal);
  else rmSync(lockFile, { force: true });
  lock.release();
}

// If it throws, Node's crash is the report: the next look finds the lock free, and the stack in its stderr.
void main(process.argv[2] ?? "", process.argv[3] ?? "").then(() => process.exit());
