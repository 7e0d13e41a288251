import { type Failure, OrcrError } from "../../contract/errors.js";
import type { RunLimits, RunReport } from "../../contract/run.js";
import type { Event, Result } from "../../core/apply.js";
import { failureOf } from "../../core/failures/run.js";
import { keyFor } from "../../core/keys/keys.js";
import { isAboveCaller } from "../../core/rights/lineage.js";
import { requireUnconfined } from "../../core/rights/rights.js";
import { ownedBy } from "../../core/runs/ownership.js";
import { runOfKey } from "../../core/runs/workflows.js";
import type { RunRow } from "../../store/runs.js";
import { checkReplayedRun } from "../changes/replays.js";
import type { Call } from "../runtime/call.js";
import { environmentToPass } from "../runtime/caller.js";
import { dispatch } from "../runtime/dispatch.js";
import { dispatchWhole, msSinceBacklogWork } from "../runtime/slices.js";
import { workingDirectory } from "../start/cwd.js";
import { processesGone } from "../waits/processes-gone.js";
import { cutShort } from "../waits/report.js";
import { until, type WaitEnd } from "../waits/until.js";
import { Watch } from "../waits/watch.js";
import { endOfLog } from "./log.js";
import { requireRunnable, savedCommand } from "./programs.js";
import { isAtRest, runReport } from "./views.js";

/** Longer than it takes to replace a supervisor that is stuck. */
const REST_WAIT_MS = 45_000;
const PROGRESS_BYTES = 1000;

interface RunWaiting {
  /** Null waits without limit; 0 doesn't wait, and that is no failure. */
  waitMs: number | null;
  /** Whether this call set the run going. Then a signal pauses it. */
  started: boolean;
  replayed?: boolean;
}

interface WorkflowRequest extends Pick<Event<"RunRequested">["workflow"], "name" | "limits" | "detach"> {
  /** Without one, the saved workflow of that name is run. */
  command?: string[];
  arg?: string[];
  cwd?: string;
  key?: string;
}

export async function startWorkflow(call: Call, request: WorkflowRequest): Promise<Result<"RunRequested">> {
  const { runtime, caller } = call;
  const { name, arg = [], key: given = null } = request;
  requireUnconfined(caller, "run a command");
  const cwd = workingDirectory(call, request.cwd);
  const command = [...(request.command ?? savedCommand(call, name, cwd)), ...arg];
  requireRunnable(command, cwd, call.env);
  const workflow = { ...request, command, cwd };
  const environment = environmentToPass(call, {});
  const step = ["workflow", name, command, cwd];
  const named = { verb: "workflow", name, command, cwd };
  const key = keyFor(runtime.store, caller, given, { named, inVersion010: () => ({ request: step }), step });
  await awaitHalted(call, runOfKey(runtime.store, key));
  const started = await dispatchWhole(runtime, { type: "RunRequested", caller, workflow, environment, key });
  if (started.replayed) await checkReplayedRun(call, started.run);
  return started;
}

export async function resumeWorkflow(call: Call, run: RunRow, limits: RunLimits): Promise<void> {
  const { runtime, caller } = call;
  requireUnconfined(caller, "run a command");
  await awaitHalted(call, run);
  const environment = environmentToPass(call, {});
  await dispatchWhole(runtime, { type: "RunResumed", caller, id: run.id, limits, environment });
}

/** Waits for the processes of a halted run to go, since two executions must never overlap. */
async function awaitHalted(call: Call, run: RunRow | null): Promise<void> {
  if (run && run.launch !== null && run.status !== "running") await untilAtRest(call, [run]);
  call.signal.throwIfAborted();
}

/** Pauses or stops runs, and returns when their processes are gone. Doing either twice succeeds twice. */
export async function haltWorkflows(call: Call, targets: RunRow[], status: "paused" | "stopped"): Promise<void> {
  const { runtime } = call;
  const { store } = runtime;
  requireUnconfined(call.caller, "pause or stop a run");
  for (const run of targets) requireMayHalt(call, run);
  const ids = targets.map(({ id }) => id);
  const move = status === "paused" ? "Paused" : "Stopped";
  const runs = await dispatchWhole(runtime, { type: "RunsHalted", ids, move });
  const owned = runs.flatMap((run) => ownedBy(store, run)).map(({ id }) => id);
  await untilAtRest(call, [...runs, ...owned.flatMap((id) => store.runs.find(id) ?? [])]);
  await processesGone(runtime, owned);
}

/** The verb would be stopped along with its target, and could report nothing. */
function requireMayHalt({ runtime, caller }: Call, run: RunRow): void {
  if (run.id !== caller.node?.id && !isAboveCaller(runtime.store, caller, run.id)) return;
  throw new OrcrError("not_permitted", `${caller.address} can't pause or stop ${run.path}, the run that it is in.`, {
    hint: "Have the command exit. With any code but 0 its agents are kept, and the run can be resumed.",
  });
}

export async function awaitRun(
  call: Call,
  run: RunRow,
  { waitMs, started, replayed }: RunWaiting,
): Promise<{ result: RunReport; error: Failure | null }> {
  const { runtime, signal } = call;
  const current = (): RunRow => runtime.store.runs.get(run.id);
  const lastLine = (): string => endOfLog(runtime.home.logFile(run), PROGRESS_BYTES).trimEnd().split("\n").at(-1) ?? "";
  const isOver = (): boolean => {
    call.progress?.(`${run.path}: ${lastLine()}`);
    return isAtRest(current());
  };
  const watch = new Watch(call).add([run.id], { tree: true, streamOnly: waitMs === 0 });
  const end = await watch.until(isOver, { waitMs, signal });
  if (end === "aborted" && started) {
    dispatch(runtime, { type: "RunCallerSignalled", id: run.id });
    await watch.until(isOver, { waitMs: REST_WAIT_MS });
  }
  const result = runReport(call, run.id, { replayed });
  if (end === "done") return { result, error: waitMs === 0 && started ? null : failureOf(current()) };
  const error = cutShort(call, end, waitMs, `orcr workflow wait /${run.path}`);
  return { result, error: error && { ...error, hint: result.run.error?.hint ?? error.hint } };
}

/** Waits until the supervisors of these halted runs have finished. */
export async function untilAtRest({ runtime, signal }: Call, runs: RunRow[]): Promise<void> {
  const lingering = (): RunRow[] =>
    runs.filter(({ id, launch }) => launch !== null && runtime.store.runs.find(id)?.launch === launch);
  let end: WaitEnd;
  do end = await until(runtime, () => lingering().length === 0, { waitMs: REST_WAIT_MS, signal });
  while (end === "timeout" && msSinceBacklogWork(runtime) < REST_WAIT_MS);
  if (end === "aborted") throw signal.reason;
  if (end === "done") return;
  const [run] = lingering();
  throw new OrcrError("timeout", `The run ${run?.path} has halted, but some of its processes are still there.`, {
    hint: "Try again. A process in uninterruptible sleep can't be killed.",
    retryable: true,
    details: { of: "wait" },
  });
}
