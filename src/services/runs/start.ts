import { OrcrError } from "../../contract/errors.js";
import { joinPath } from "../../contract/path.js";
import type { RunLimits } from "../../contract/run.js";
import { keyFor, lookUpKey, recordKey } from "../../core/keys/keys.js";
import { requireCallerLive } from "../../core/rights/lineage.js";
import { requireUnconfined } from "../../core/rights/rights.js";
import { createRun, type Origin, requeueRun } from "../../core/runs/lifecycle.js";
import { setLimits } from "../../core/runs/limits.js";
import { environmentIdOf } from "../../core/runs/loop-environment.js";
import { changeRuns } from "../../core/runs/supervision.js";
import { findEnvironment } from "../../core/secrets/environment.js";
import { traceparentOfCaller } from "../../core/tracing/spans.js";
import type { Tx } from "../../core/transaction/tx.js";
import type { RunRow } from "../../store/runs.js";
import { drain } from "../runtime/backlog.js";
import type { Call } from "../runtime/call.js";
import { environmentToPass } from "../runtime/caller-environment.js";
import { untilAtRest } from "./await-run.js";

interface WorkflowRequest {
  name: string;
  command: string[];
  cwd: string;
  limits: RunLimits;
  detach: boolean;
  key: string | null;
}

/** A key, or being a step of another run, leads to the earlier run: it is joined, replayed or resumed. */
export async function startWorkflow(call: Call, request: WorkflowRequest): Promise<{ run: RunRow; replayed: boolean }> {
  const { runtime, caller } = call;
  const { store } = runtime;
  const { name, command, cwd, limits } = request;
  const origin = { environment: environmentToPass(call, {}), traceparent: traceparentOfCaller(call) };
  const step = ["workflow", name, command, cwd];
  const named = { verb: "workflow", name, command, cwd };
  const key = keyFor(call, request.key, { named, released: () => ({ request: step }), step });
  const keyed = (): RunRow | null => store.runs.find(lookUpKey(store, key)?.node_id ?? null);
  await untilWoundDown(call, keyed());
  const { job, ...started } = changeRuns(runtime, (tx) => {
    requireCallerLive(tx, caller.node);
    const earlier = keyed();
    const replayed = earlier !== null && ["queued", "running", "completed"].includes(earlier.status);
    if (earlier && !replayed) resume(tx, earlier, limits, origin);
    const directory = joinPath(caller.scope, name);
    const run =
      earlier ??
      createRun(tx, caller.node, { directory, fields: { command, cwd }, limits, origin, detached: request.detach });
    recordKey(tx, key, { node_id: run.id });
    return { run, replayed, job: tx.job };
  });
  await drain(runtime, job);
  return started;
}

export async function resumeRun(call: Call, target: RunRow, limits: RunLimits): Promise<void> {
  const { runtime, caller } = call;
  requireUnconfined(caller, "run a command");
  await untilWoundDown(call, target);
  const job = changeRuns(runtime, (tx) => {
    requireCallerLive(tx, caller.node);
    const run = tx.store.runs.get(target.id);
    if (run.status === "stopped") throw cannotResume(run, "Start a new run. Next time, pause it instead.");
    const loop = run.loop === null ? null : tx.store.loops.named(run.loop);
    const environment = (loop && findEnvironment(tx.home, environmentIdOf(loop))) ?? environmentToPass(call, {});
    resume(tx, run, limits, { environment, traceparent: traceparentOfCaller(call) });
    return tx.job;
  });
  await drain(runtime, job);
}

function resume(tx: Tx, run: RunRow, limits: RunLimits, origin: Origin): void {
  if (run.status === "queued" || run.launch !== null)
    throw cannotResume(run, `Wait for it: orcr workflow wait /${run.path}`);
  setLimits(tx, run, limits);
  requeueRun(tx, run, origin);
}

/** Two executions must never overlap, so what is left of a halted one goes first. */
async function untilWoundDown(call: Call, run: RunRow | null): Promise<void> {
  if (run && run.launch !== null && run.status !== "running") await untilAtRest(call, [run]);
  call.signal.throwIfAborted();
}

function cannotResume({ path, status }: RunRow, hint: string): OrcrError {
  return new OrcrError("invalid_state", `The run ${path} is ${status}, so it can't be resumed now.`, {
    hint,
    details: { status },
  });
}
