import { OrcrError } from "../../contract/errors.js";
import { isAncestor } from "../../core/rights/lineage.js";
import { requireUnconfined } from "../../core/rights/rights.js";
import { haltRun } from "../../core/runs/lifecycle.js";
import { ownedBy, releaseAgents } from "../../core/runs/ownership.js";
import { changeRuns } from "../../core/runs/supervision.js";
import type { Tx } from "../../core/transaction/tx.js";
import type { RunRow } from "../../store/runs.js";
import { drain } from "../runtime/backlog.js";
import type { Call } from "../runtime/call.js";
import { processesGone } from "../waits/processes-gone.js";
import { untilAtRest } from "./await-run.js";

/** Pauses or stops runs, and returns when their processes are gone. Doing either twice succeeds twice. */
export async function haltRuns(call: Call, targets: RunRow[], status: "paused" | "stopped"): Promise<void> {
  const { runtime } = call;
  const { store } = runtime;
  requireUnconfined(call.caller, "pause or stop a run");
  for (const run of targets) requireMayHalt(call, run);
  const { runs, job } = changeRuns(runtime, (tx) => {
    const runs = targets.map(({ id }) => halt(tx, store.runs.get(id), status));
    return { runs, job: tx.job };
  });
  await drain(runtime, job);
  const owned = runs.flatMap((run) => ownedBy(store, run)).map(({ id }) => id);
  await untilAtRest(call, [...runs, ...owned.flatMap((id) => store.runs.find(id) ?? [])]);
  await processesGone(runtime, owned);
}

function halt(tx: Tx, run: RunRow, status: "paused" | "stopped"): RunRow {
  if (run.status === status) return run;
  if (status === "paused" ? run.ended_at !== null : run.status === "completed") {
    throw new OrcrError("invalid_state", `The run ${run.path} is already over: it is ${run.status}.`, {
      hint: `See how it went: orcr workflow inspect /${run.path}`,
      details: { status: run.status },
    });
  }
  haltRun(tx, run, { status });
  if (run.launch === null) releaseAgents(tx, run);
  return run;
}

/** The verb would be stopped along with its target, and could report nothing. */
function requireMayHalt({ runtime, caller }: Call, run: RunRow): void {
  if (run.id !== caller.node?.id && !isAncestor(runtime.store, caller, run.id)) return;
  throw new OrcrError("not_permitted", `${caller.address} can't pause or stop ${run.path}, the run that it is in.`, {
    hint: "Have the command exit. With any code but 0 its agents are kept, and the run can be resumed.",
  });
}
