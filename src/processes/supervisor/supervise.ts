import { messageOf } from "../../contract/errors.js";
import { failureOf } from "../../core/failures/run.js";
import { type CommandEnd, deadlineOf } from "../../core/runs/execution.js";
import { anyProcessOf, ownedBy } from "../../core/runs/ownership.js";
import { ProcessFamily } from "../../os/processes/family.js";
import { dispatch } from "../../services/runtime/dispatch.js";
import type { Runtime } from "../../services/runtime/runtime.js";
import { dispatchWhole } from "../../services/runtime/slices.js";
import { STOP_WAIT_MS, until } from "../../services/waits/until.js";
import type { RunRow } from "../../store/runs.js";
import { startCommand } from "./command.js";
import { Output } from "./output.js";

/** How long the command has between SIGTERM and SIGKILL. */
const GRACE_MS = 3000;

/** Sees one execution through. For a run that is already halted, as after a supervisor's death, it only cleans up. */
export async function supervise(runtime: Runtime, token: string, shutdown: AbortSignal): Promise<void> {
  const { store } = runtime;
  const run = store.runs.withToken(token) as RunRow;
  const { id } = run;
  const output = new Output(runtime.home, run);
  if (run.status === "running") await execute(runtime, run, output, shutdown);
  await new ProcessFamily(runtime.home, token).stop(GRACE_MS);
  await output.finish();
  await dispatchWhole(runtime, { type: "CommandGone", id });
  const owned = ownedBy(store, run);
  await until(runtime, () => !anyProcessOf(store, owned), { waitMs: STOP_WAIT_MS });
  output.note(failureOf(store.runs.get(id))?.message ?? `The run ${run.path} completed.`);
  dispatch(runtime, { type: "SupervisorDone", id, redacted: output.redacted });
}

/** Returns once the run is halted, whether by its command's exit or from outside. */
async function execute(runtime: Runtime, run: RunRow, output: Output, shutdown: AbortSignal): Promise<void> {
  const isHalted = (): boolean => runtime.store.runs.statusOf(run.id) !== "running";
  const report = (end: CommandEnd): void =>
    dispatch(runtime, { type: "CommandEnded", token: run.launch as string, end });
  output.note(`The run ${run.path} ${run.execution === 1 ? "starts" : "is resumed"}.`);
  const command = await startCommand(runtime, run, output).catch((thrown: unknown) =>
    report({ how: "unstartable", reason: messageOf(thrown) }),
  );
  if (!command) return;
  const exited = new AbortController();
  void command.exited.then((exit) => {
    report({ how: "exited", ...exit });
    exited.abort();
  });
  if (shutdown.aborted) report({ how: "signalled" });
  else shutdown.addEventListener("abort", () => report({ how: "signalled" }));
  // The deadline is a time of day, which a wait can end a moment short of.
  while (!isHalted()) {
    const waitMs = deadlineOf(run) - Date.now();
    if (waitMs <= 0) report({ how: "overdue" });
    else await until(runtime, isHalted, { waitMs, signal: exited.signal });
  }
}
