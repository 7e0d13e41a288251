import { messageOf } from "../../contract/errors.js";
import { LAUNCH_VARIABLE } from "../../contract/variables.js";
import { exitFailure, failureOf, startFailure } from "../../core/runs/failures.js";
import { closeExecution, type Halt, haltRun } from "../../core/runs/lifecycle.js";
import { anyProcessOf, dropMail, ownedBy, releaseAgents } from "../../core/runs/ownership.js";
import { changeRuns, deadlineOf, tendRuns } from "../../core/runs/supervision.js";
import { ProcessFamily } from "../../os/process-family.js";
import { drain } from "../../services/runtime/backlog.js";
import type { Runtime } from "../../services/runtime/runtime.js";
import { STOP_WAIT_MS, until } from "../../services/waits/until.js";
import type { RunRow } from "../../store/runs.js";
import { type Command, startCommand } from "./command.js";
import { Output } from "./output.js";

/** How long the command has between SIGTERM and SIGKILL. */
const GRACE_MS = 3000;

/** Sees one execution through. For a run that is already halted, as after a supervisor's death, it only clears away. */
export async function supervise(runtime: Runtime, run: RunRow, shutdown: AbortSignal): Promise<void> {
  const { store } = runtime;
  const current = (): RunRow => store.runs.get(run.id);
  const output = new Output(runtime.home, run);
  const command = run.status === "running" ? await execute(runtime, run, output, shutdown) : null;

  // The command goes first, so that it does not take its agents' interruption for their outcome and act on it.
  await new ProcessFamily(LAUNCH_VARIABLE, run.launch as string).stop(GRACE_MS);
  command?.killGroup();
  await output.finish();

  await drain(
    runtime,
    changeRuns(runtime, (tx) => releaseAgents(tx, current())),
  );
  const owned = ownedBy(store, run);
  const isQuiet = (): boolean => {
    tendRuns(runtime);
    return !anyProcessOf(store, owned);
  };
  await until(runtime, isQuiet, { waitMs: STOP_WAIT_MS });
  output.note(failureOf(current())?.message ?? `The run ${run.path} completed.`);
  changeRuns(runtime, (tx) => {
    // A paused run may have been stopped meanwhile.
    releaseAgents(tx, current());
    dropMail(tx, run);
    store.runs.update(current(), { redacted: output.redacted });
    closeExecution(tx, current());
  });
}

/** Returns once the run is halted, whether by its command's exit or from outside. */
async function execute(runtime: Runtime, run: RunRow, output: Output, shutdown: AbortSignal): Promise<Command | null> {
  const isHalted = (): boolean => runtime.store.runs.get(run.id).status !== "running";
  const halt = (how: Halt): void =>
    changeRuns(runtime, (tx) => {
      if (!isHalted()) haltRun(tx, tx.store.runs.get(run.id), how);
    });
  output.note(`The run ${run.path} ${run.execution === 1 ? "starts" : "is resumed"}.`);
  const command = await startCommand(runtime, run, output).catch((thrown: unknown) => {
    halt({ status: "failed", error: startFailure(run, messageOf(thrown)) });
    return null;
  });
  if (!command) return null;
  const over = new AbortController();
  void command.exited.then(({ code, signal }) => {
    if (code === 0) halt({ status: "completed", exit_code: 0 });
    else halt({ status: "failed", exit_code: code, error: exitFailure(run, code, signal) });
    over.abort();
  });
  const pause = (): void => halt({ status: "paused" });
  if (shutdown.aborted) pause();
  else shutdown.addEventListener("abort", pause);
  const look = (): boolean => {
    if (Date.now() >= (deadlineOf(run) ?? Number.POSITIVE_INFINITY)) tendRuns(runtime);
    return isHalted();
  };
  // The deadline is a time of day, which a wait can end a moment short of.
  while (!look()) {
    const deadline = deadlineOf(run);
    await until(runtime, look, { waitMs: deadline && Math.max(deadline - Date.now(), 1), signal: over.signal });
  }
  return command;
}
