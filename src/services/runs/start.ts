import type { RunLimits } from "../../contract/run.js";
import type { Event } from "../../core/apply.js";
import { keyFor } from "../../core/keys/keys.js";
import { requireUnconfined } from "../../core/rights/rights.js";
import { runOfKey } from "../../core/runs/workflows.js";
import type { RunRow } from "../../store/runs.js";
import type { Call } from "../runtime/call.js";
import { environmentToPass } from "../runtime/caller-environment.js";
import { dispatchWhole } from "../runtime/slices.js";
import { untilAtRest } from "./await-run.js";

type Workflow = Event<"RunRequested">["workflow"];

export async function startWorkflow(
  call: Call,
  workflow: Workflow,
  given: string | null,
): Promise<{ run: RunRow; replayed: boolean }> {
  const { runtime, caller } = call;
  const { name, command, cwd } = workflow;
  const environment = environmentToPass(call, {});
  const step = ["workflow", name, command, cwd];
  const named = { verb: "workflow", name, command, cwd };
  const key = keyFor(runtime.store, caller, given, { named, released: () => ({ request: step }), step });
  await untilWoundDown(call, runOfKey(runtime.store, key));
  return dispatchWhole(runtime, { type: "RunRequested", caller, workflow, environment, key });
}

export async function resumeWorkflow(call: Call, run: RunRow, limits: RunLimits): Promise<void> {
  const { runtime, caller } = call;
  requireUnconfined(caller, "run a command");
  await untilWoundDown(call, run);
  await dispatchWhole(runtime, {
    type: "RunResumed",
    caller,
    id: run.id,
    limits,
    environment: environmentToPass(call, {}),
  });
}

/** Two executions must never overlap, so what is left of a halted one goes first. */
async function untilWoundDown(call: Call, run: RunRow | null): Promise<void> {
  if (run && run.launch !== null && run.status !== "running") await untilAtRest(call, [run]);
  call.signal.throwIfAborted();
}
