import type { AttemptRow } from "../../store/attempts.js";
import type { HookRow } from "../../store/hooks.js";
import type { RunRow } from "../../store/runs.js";
import type { StoreReader } from "../../store/store.js";
import { abandonAttempt } from "../attempts/close.js";
import { runLostFailure } from "../failures/run.js";
import { endHook } from "../hooks/hooks.js";
import { abandonExecution } from "../runs/execution.js";
import { haltRun } from "../runs/lifecycle.js";
import { withCrashFile } from "../secrets/redaction.js";
import type { WorkerKind } from "../transaction/effects.js";
import { schedule, type Tx } from "../transaction/tx.js";
import { unheardInterrupts } from "../turns/interrupt.js";
import { openSnapshot } from "../turns/snapshots.js";

// Runners, supervisors and hooks' workers are started, claimed and watched in one way. The store names the work by a
// token, and `StartWorker` starts a process for it. That takes the token's lock, and then claims the work. If none has claimed it
// in time, as when the verb died between its commit and the start, the sweep reports `WorkerMissing` and another is
// started. If claimed work has a free lock, its worker has died. Every verb sweeps, and so does the alarm. A verb that
// dies that early has set no alarm either, so unless one was set before, the repair waits for the next verb.

/** How long a worker may take to claim its work, times the starts so far. */
const START_MS = 4000;
const MAX_STARTS = 5;
/** How long a worker may stay after it should have left, before it is taken to be stuck. */
const OVERSTAY_MS = { runner: 5000, supervisor: 30_000, hook: 10_000 };

/** The work that a worker has, or is expected for. */
export type Work = { token: string } & (
  | { kind: "runner"; row: AttemptRow }
  | { kind: "supervisor"; row: RunRow }
  | { kind: "hook"; row: HookRow }
);

/** Supervisors come first: after a restart a dead run must be found before its queued turns are started. */
export function allWork({ attempts, hooks, runs }: StoreReader): Work[] {
  return [
    ...runs.supervised().map(workOfRun),
    ...attempts.open().map(workOfAttempt),
    ...hooks.launched().map(workOfHook),
  ];
}

export function findWork({ attempts, hooks, runs }: StoreReader, kind: WorkerKind, token: string): Work | null {
  if (kind === "hook")
    return (
      hooks
        .launched()
        .map(workOfHook)
        .find((work) => work.token === token) ?? null
    );
  const run = kind === "supervisor" ? runs.withToken(token) : null;
  const attempt = kind === "runner" ? attempts.find(token) : null;
  return run ? workOfRun(run) : attempt?.closed_at === null ? workOfAttempt(attempt) : null;
}

/** Whether unclaimed work has waited too long. The clock may have been set back. */
export function isOverdue({ row }: Work, now: number): boolean {
  return Math.abs(now - (row.launched_at ?? 0)) > START_MS * row.launches;
}

/** Whether a worker that is still there should have left a while ago. It is then killed. */
export function isStuck(store: StoreReader, { kind, row }: Work, now: number): boolean {
  if (kind === "hook") return now >= (row.deadline_at ?? now) + OVERSTAY_MS[kind];
  if (kind === "supervisor") {
    // While the backlog moves, a run with many agents is still winding down.
    const times = [row.launched_at, row.stopped_at, store.meta.get("backlog_worked_at")];
    return row.status !== "running" && times.every((time) => Math.abs(now - (time ?? 0)) > OVERSTAY_MS[kind]);
  }
  const turn = store.turns.find(row.turn_id);
  const times = [row.released_at, turn?.deadline_at, turn && unheardInterrupts(store, turn)[0]?.created_at];
  return times.some((time) => now >= (time ?? now) + OVERSTAY_MS[kind]);
}

/** Gives the work to this process. False if another has it, or it is no longer wanted, so a late worker does no harm. */
export function claimWork(tx: Tx, { kind, token, pid }: { kind: WorkerKind; token: string; pid: number }): boolean {
  const work = findWork(tx.store, kind, token);
  if (work?.row.pid !== null) return false;
  update(tx, work, { pid });
  if (work.kind === "runner") openSnapshot(tx, tx.store.turns.get(work.row.turn_id));
  if (work.kind === "hook") tx.store.hooks.update(work.row, { deadline_at: tx.now + tx.config.hook_timeout });
  return true;
}

/** Starts another worker for unclaimed work. After too many, or one that crashed and left a `stack`, the work fails. */
export function replaceMissing(tx: Tx, { seen, stack }: { seen: Work; stack: string | null }): void {
  const work = stillAsSeen(tx, seen);
  if (!work) return;
  if (stack !== null) tx.effects.push({ type: "RemoveStderr", token: work.token });
  // A halted run's stack may be its last supervisor's, and its processes must be stopped in any case.
  const worthTrying = stack === null || (work.kind === "supervisor" && work.row.status !== "running");
  if (worthTrying && work.row.launches < MAX_STARTS) restart(tx, work);
  else if (work.kind === "runner") abandonAttempt(tx, work.token, "No runner would start", stack);
  else if (work.kind === "supervisor") abandonExecution(tx, work.row, stack);
  else
    endHook(tx, {
      token: work.token,
      failure: { ending: "was not run, since no process would start for it", stderr: stack },
    });
}

/** The run is lost. A new supervisor clears away its processes, since the one that noticed may be among them. */
export function replaceDeadSupervisor(tx: Tx, { seen, stack }: { seen: Work; stack: string | null }): void {
  const work = stillAsSeen(tx, seen);
  if (work?.kind !== "supervisor") return;
  const { row } = work;
  const error = withCrashFile(tx, row.id, stack, runLostFailure(row));
  const run = row.status === "running" ? haltRun(tx, row, "SupervisorLost", { error }) : row;
  tx.effects.push({ type: "RemoveStderr", token: work.token });
  // Its queued turns must not take the slots that its other turns are about to free.
  schedule(tx, { do: "interrupt" }, tx.store.nodes.liveOwnedBy(run.id, ["queued"]));
  if (run.launches < MAX_STARTS) restart(tx, work);
  else abandonExecution(tx, run, null);
}

/** Null if the worker, or another sweep, has got there first. */
function stillAsSeen({ store }: Tx, { kind, token, row }: Work): Work | null {
  const work = findWork(store, kind, token);
  return work?.row.pid === row.pid && work.row.launches === row.launches ? work : null;
}

function restart(tx: Tx, work: Work): void {
  update(tx, work, { pid: null, launches: work.row.launches + 1, launched_at: tx.now });
  tx.effects.push({ type: "StartWorker", kind: work.kind, token: work.token });
}

function update(
  { store }: Tx,
  { kind, row }: Work,
  changes: Partial<Pick<AttemptRow, "pid" | "launches" | "launched_at">>,
): void {
  if (kind === "runner") store.attempts.update(row, changes);
  else if (kind === "supervisor") store.runs.update(row, changes);
  else store.hooks.update(row, changes);
}

function workOfRun(row: RunRow): Work {
  return { kind: "supervisor", token: row.launch as string, row };
}

function workOfHook(row: HookRow): Work {
  return { kind: "hook", token: row.id, row };
}

function workOfAttempt(row: AttemptRow): Work {
  return { kind: "runner", token: row.id, row };
}
