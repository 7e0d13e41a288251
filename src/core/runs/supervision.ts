import { detach } from "../../os/detach.js";
import { isLocked } from "../../os/lock.js";
import { killRole } from "../../os/process-family.js";
import { ownProgram } from "../../os/programs.js";
import { msSinceDrained } from "../../services/runtime/backlog.js";
import { transition } from "../../services/runtime/dispatch.js";
import type { Runtime } from "../../services/runtime/runtime.js";
import { crashedAtStart, withCrashFile } from "../../services/sweep/workers.js";
import type { RunRow } from "../../store/runs.js";
import type { Tx } from "../transaction/tx.js";
import { lostFailure, startFailure, timeoutFailure } from "./failures.js";
import { beginExecution, closeExecution, haltRun } from "./lifecycle.js";
import { callOffQueued, releaseAgents } from "./ownership.js";

/** How often supervisors are checked on when no one is waiting for them. */
const WATCH_MS = 10_000;
/** How long a supervisor may take to claim its run, times the launches so far, before another is started. */
const LAUNCH_MS = 4000;
const MAX_LAUNCHES = 5;
/** How long a supervisor may take to wind its run down before it is taken to be stuck. */
const OVERSTAY_MS = 30_000;

/** The one way to change runs and loops: it begins the runs that may, starts their supervisors and sets the timers. */
export function changeRuns<Result>(runtime: Runtime, change: (tx: Tx) => Result): Result {
  const { result, launches } = transition(runtime, (tx) => {
    const { runs, loops, schedule } = tx.store;
    const result = change(tx);
    for (const run of runs.list({ live: true, statuses: ["queued"] }).reverse()) {
      if (run.loop === null || !runs.supervised().some(({ loop }) => loop === run.loop)) beginExecution(tx, run);
    }
    const supervised = runs.supervised();
    const launches = supervised.filter((run) => run.launched_at === null);
    for (const run of launches) runs.update(run, { launches: run.launches + 1, launched_at: tx.now });
    schedule.setTimer("runs", supervised.length > 0 ? tx.now + WATCH_MS : null);
    schedule.setTimer("loops", loops.nextDue());
    return { result, launches };
  });
  for (const { id, launch } of launches)
    detach(
      [...ownProgram("supervisor"), id, launch as string],
      roleOf(launch),
      runtime.ownEnvironment,
      runtime.home.stderrFile(launch as string),
    );
  return result;
}

/** Acts on runs whose time is up, or whose supervisor is dead, stuck or never came. When all is well it only reads. */
export function tendRuns(runtime: Runtime): void {
  if (runtime.sandboxed) return;
  for (const seen of runtime.store.runs.supervised()) {
    const repair = repairFor(runtime, seen);
    if (!repair) continue;
    changeRuns(runtime, (tx) => {
      const run = tx.store.runs.find(seen.id);
      // Or else the supervisor, or another process, got there first.
      if (run?.launch === seen.launch && run.pid === seen.pid && run.launches === seen.launches) repair(tx, run);
    });
  }
}

export function deadlineOf({ started_at, timeout_ms }: RunRow): number | null {
  return started_at === null || timeout_ms === null ? null : started_at + timeout_ms;
}

function repairFor(runtime: Runtime, run: RunRow): ((tx: Tx, run: RunRow) => void) | null {
  const now = Date.now();
  const sinceLaunch = Math.abs(now - (run.launched_at ?? 0));
  if (run.pid === null) {
    if (crashedAtStart(runtime.home, run.launch as string, roleOf(run.launch))) return giveUp;
    return sinceLaunch > LAUNCH_MS * run.launches ? relaunch : null;
  }
  if (!isLocked(runtime.home.lockFile(run.launch as string))) return replaceDead;
  if (run.status === "running") return (deadlineOf(run) ?? Number.POSITIVE_INFINITY) <= now ? timeOut : null;
  if (Math.min(sinceLaunch, now - (run.stopped_at ?? now), msSinceDrained(runtime)) > OVERSTAY_MS)
    killRole(run.pid, roleOf(run.launch));
  return null;
}

function timeOut(tx: Tx, run: RunRow): void {
  if (run.status === "running") haltRun(tx, run, { status: "timed_out", error: timeoutFailure(run) });
}

/** The new supervisor only clears away. The process that noticed may be one of those that must go. */
function replaceDead(tx: Tx, run: RunRow): void {
  const error = withCrashFile(tx, run.launch as string, run.id, lostFailure(run));
  if (run.status === "running") haltRun(tx, run, { status: "lost", error });
  callOffQueued(tx, run);
  relaunch(tx, run);
}

function relaunch(tx: Tx, run: RunRow): void {
  tx.store.runs.update(run, { pid: null, launched_at: null });
  if (run.launches >= MAX_LAUNCHES) giveUp(tx, run);
}

function giveUp(tx: Tx, run: RunRow): void {
  const error = withCrashFile(tx, run.launch as string, run.id, startFailure(run, "No supervisor came"));
  if (run.status === "running") haltRun(tx, run, { status: "failed", error });
  releaseAgents(tx, run);
  closeExecution(tx, run);
}

function roleOf(launch: string | null): string {
  return `supervisor:${launch}`;
}
