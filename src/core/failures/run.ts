import { type Failure, failure } from "../../contract/errors.js";
import type { RunRow } from "../../store/runs.js";

// Why a run did not complete.

/** Null while it may yet complete by itself, and once it has. */
export function failureOf(run: RunRow): Failure | null {
  if (run.status === "paused") return runFailure(run, "paused", "was paused", `To go on: ${resumeCommand(run)}`);
  if (run.status === "stopped") return runFailure(run, "stopped", "was stopped", "Start a new run.");
  return run.error;
}

export function commandFailure(run: RunRow, exit_code: number | null, signal: string | null): Failure {
  const how = exit_code === null ? `was ended by ${signal}` : `exited with code ${exit_code}`;
  const hint = `See why with \`orcr workflow logs /${run.path}\`, and go on with \`${resumeCommand(run)}\`.`;
  return runFailure(run, "failed", `failed: its command ${how}`, hint, { exit_code, signal });
}

export function startFailure(run: RunRow, why: string): Failure {
  return runFailure(
    run,
    "failed",
    `could not start. ${why.replace(/\.$/, "")}`,
    `Mend that, then: ${resumeCommand(run)}`,
  );
}

export function runLostFailure(run: RunRow): Failure {
  return runFailure(run, "lost", "was cut off: its supervisor died", `To go on: ${resumeCommand(run)}`);
}

export function runTimeoutFailure(run: RunRow): Failure {
  return failure("timeout", `The run ${run.path} ran past its timeout of ${run.timeout_ms} ms and was ended.`, {
    hint: `To go on: ${resumeCommand(run)} --timeout LONGER`,
    details: { of: "run", timeout_ms: run.timeout_ms },
  });
}

function runFailure({ path }: RunRow, status: RunRow["status"], what: string, hint: string, more = {}): Failure {
  return failure("run_failed", `The run ${path} ${what}.`, {
    hint,
    details: { status, exit_code: null, signal: null, ...more },
  });
}

function resumeCommand({ path }: RunRow): string {
  return `orcr workflow resume /${path}`;
}
