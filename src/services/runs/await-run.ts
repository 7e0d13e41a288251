import { type Failure, OrcrError } from "../../contract/errors.js";
import type { RunReport } from "../../contract/run.js";
import { failureOf } from "../../core/runs/failures.js";
import type { RunRow } from "../../store/runs.js";
import type { Call } from "../runtime/call.js";
import { dispatch } from "../runtime/dispatch.js";
import { msSinceDrained } from "../runtime/slices.js";
import { cutShort } from "../waits/await-turns.js";
import { until, type WaitEnd } from "../waits/until.js";
import { Watch } from "../waits/watch.js";
import { endOfLog, logFile } from "./log.js";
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

export async function awaitRun(
  call: Call,
  run: RunRow,
  { waitMs, started, replayed }: RunWaiting,
): Promise<{ result: RunReport; error: Failure | null }> {
  const { runtime, signal } = call;
  const current = (): RunRow => runtime.store.runs.get(run.id);
  const isOver = (): boolean => {
    call.progress?.(`${run.path}: ${lastLineOf(call, run)}`);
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

/** Resolves when nothing is left working for these halted runs. */
export async function untilAtRest({ runtime, signal }: Call, runs: RunRow[]): Promise<void> {
  const lingering = (): RunRow[] =>
    runs.filter(({ id, launch }) => launch !== null && runtime.store.runs.find(id)?.launch === launch);
  let end: WaitEnd;
  do end = await until(runtime, () => lingering().length === 0, { waitMs: REST_WAIT_MS, signal });
  while (end === "timeout" && msSinceDrained(runtime) < REST_WAIT_MS);
  if (end === "aborted") throw signal.reason;
  if (end === "done") return;
  throw new OrcrError(
    "timeout",
    `The run ${lingering()[0]?.path} has halted, but some of its processes are still there.`,
    {
      hint: "Try again. A process in uninterruptible sleep can't be killed.",
      retryable: true,
      details: { of: "wait" },
    },
  );
}

function lastLineOf({ runtime }: Call, run: RunRow): string {
  return endOfLog(logFile(runtime.home, run), PROGRESS_BYTES).trimEnd().split("\n").at(-1) ?? "";
}
