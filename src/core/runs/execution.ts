import type { RunRow } from "../../store/runs.js";
import { commandFailure, runTimeoutFailure, startFailure } from "../failures/run.js";
import { spentBudget } from "../limits/budgets.js";
import { withCrashFile } from "../secrets/redaction.js";
import type { Tx } from "../transaction/tx.js";
import { closeExecution, haltRun } from "./lifecycle.js";
import { dropMail, releaseAgents } from "./ownership.js";

// What a supervisor reports of one execution of a run's command.

export type CommandEnd =
  | { how: "exited"; code: number | null; signal: string | null }
  | { how: "unstartable"; reason: string }
  /** The supervisor was told to stop, as at a shutdown. */
  | { how: "signalled" }
  | { how: "overdue" };

/** When the run's `--timeout` passes. */
export function deadlineOf({ started_at, timeout_ms }: RunRow): number {
  return started_at === null || timeout_ms === null ? Number.POSITIVE_INFINITY : started_at + timeout_ms;
}

/** Does nothing if the execution with this token has already halted, so the first reason stands. */
export function endCommand(tx: Tx, { token, end }: { token: string; end: CommandEnd }): void {
  const run = tx.store.runs.withToken(token);
  if (run?.status !== "running") return;
  if (end.how === "signalled") haltRun(tx, run, "Paused");
  else if (end.how === "overdue") haltRun(tx, run, "TimedOut", { error: runTimeoutFailure(run) });
  else if (end.how === "unstartable") haltRun(tx, run, "Failed", { error: startFailure(run, end.reason) });
  else if (end.code === 0) haltRun(tx, run, "Completed", { exit_code: 0 });
  else {
    const error = commandFailure(run, end.code, end.signal);
    // A plain resume would only meet the spent budget again.
    const hint = spentBudget(tx, run)?.hint ?? error.hint;
    haltRun(tx, run, "Failed", { exit_code: end.code, error: { ...error, hint } });
  }
}

/** The command's processes are gone, so it can no longer mistake its agents' interruption for their outcome. */
export function releaseRun(tx: Tx, { id }: { id: string }): void {
  releaseAgents(tx, tx.store.runs.get(id));
}

/** `redacted` names the secrets that were taken out of its stdout. */
export function finishExecution(tx: Tx, { id, redacted }: { id: string; redacted: string[] }): void {
  const run = tx.store.runs.update(tx.store.runs.get(id), { redacted });
  // A paused run may have been stopped meanwhile.
  releaseAgents(tx, run);
  dropMail(tx, run);
  closeExecution(tx, run);
}

/** Ends an execution for which no supervisor will start. */
export function abandonExecution(tx: Tx, seen: RunRow, stack: string | null): void {
  const error = withCrashFile(tx, seen.id, stack, startFailure(seen, "No supervisor came"));
  const run = seen.status === "running" ? haltRun(tx, seen, "Failed", { error }) : seen;
  releaseAgents(tx, run);
  closeExecution(tx, run);
}
