import { OrcrError } from "../../contract/errors.js";
import { isAncestor } from "../../core/rights/lineage.js";
import { requireUnconfined } from "../../core/rights/rights.js";
import { ownedBy } from "../../core/runs/ownership.js";
import type { RunRow } from "../../store/runs.js";
import type { Call } from "../runtime/call.js";
import { dispatchWhole } from "../runtime/slices.js";
import { processesGone } from "../waits/processes-gone.js";
import { untilAtRest } from "./await-run.js";

/** Pauses or stops runs, and returns when their processes are gone. Doing either twice succeeds twice. */
export async function haltWorkflows(call: Call, targets: RunRow[], status: "paused" | "stopped"): Promise<void> {
  const { runtime } = call;
  const { store } = runtime;
  requireUnconfined(call.caller, "pause or stop a run");
  for (const run of targets) requireMayHalt(call, run);
  const ids = targets.map(({ id }) => id);
  const runs = await dispatchWhole(runtime, {
    type: "RunsHalted",
    ids,
    move: status === "paused" ? "Paused" : "Stopped",
  });
  const owned = runs.flatMap((run) => ownedBy(store, run)).map(({ id }) => id);
  await untilAtRest(call, [...runs, ...owned.flatMap((id) => store.runs.find(id) ?? [])]);
  await processesGone(runtime, owned);
}

/** The verb would be stopped along with its target, and could report nothing. */
function requireMayHalt({ runtime, caller }: Call, run: RunRow): void {
  if (run.id !== caller.node?.id && !isAncestor(runtime.store, caller, run.id)) return;
  throw new OrcrError("not_permitted", `${caller.address} can't pause or stop ${run.path}, the run that it is in.`, {
    hint: "Have the command exit. With any code but 0 its agents are kept, and the run can be resumed.",
  });
}
