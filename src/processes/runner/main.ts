import { rmSync } from "node:fs";
import { claimAttempt } from "../../core/turns/attempts.js";
import { processEnvironment } from "../../os/environment.js";
import { takeLock, touchLock } from "../../os/lock.js";
import { transition } from "../../services/runtime/dispatch.js";
import { Runtime } from "../../services/runtime/runtime.js";
import { serve } from "./serve.js";

/** Only a sweep's momentary look, or a second runner of this attempt, can be holding its lock. */
const LOCK_WAIT_MS = 1000;

async function main(attemptId: string): Promise<void> {
  const runtime = new Runtime(processEnvironment(), { whileLocked: () => touchLock(lockFile) });
  const lockFile = runtime.home.lockFile(attemptId);
  // The lock comes before the claim, so that a claimed attempt with a free lock always means a dead runner.
  const lock = takeLock(lockFile, LOCK_WAIT_MS);
  if (!lock) return;
  const attempt = transition(runtime, (tx) => claimAttempt(tx, attemptId, process.pid));
  if (attempt) await serve(runtime, attempt);
  else for (const file of [lockFile, runtime.home.stderrFile(attemptId)]) rmSync(file, { force: true });
  lock.release();
}

// If it throws, Node's crash is the report: the next sweep finds the lock free, and the stack in the runner's stderr.
void main(process.argv[2] ?? "").then(() => process.exit());
