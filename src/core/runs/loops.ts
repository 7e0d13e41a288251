import { randomUUID } from "node:crypto";
import { OrcrError } from "../../contract/errors.js";
import { makePrivateDirectory } from "../../os/files.js";
import { queueRun, runInTheWay, scheduleLoop } from "../../services/runs/loops.js";
import { resolveLoop } from "../../services/runs/targets.js";
import { loopDataDir } from "../../services/runs/views.js";
import type { Call } from "../../services/runtime/call.js";
import { environmentToPass } from "../../services/runtime/caller-environment.js";
import type { LoopRow } from "../../store/loops.js";
import type { RunRow } from "../../store/runs.js";
import { requireCallerLive } from "../rights/lineage.js";
import { requireUnconfined } from "../rights/rights.js";
import { saveEnvironment } from "../secrets/environment.js";
import type { Tx } from "../transaction/tx.js";
import { haltRun } from "./lifecycle.js";
import { environmentIdOf } from "./loop-environment.js";
import { changeRuns } from "./supervision.js";

type NewLoop = Omit<LoopRow, "id" | "status" | "skipped" | "created_at">;

/** It may take the name of a loop that has ended. */
export function createLoop(call: Call, fields: NewLoop): LoopRow {
  return changeRuns(call.runtime, (tx) => {
    const { loops } = tx.store;
    requireCallerLive(tx, call.caller.node);
    const namesake = loops.named(fields.name);
    if (namesake && namesake.status !== "ended") {
      throw new OrcrError("path_in_use", `There is already a loop named ${fields.name}.`, {
        hint: `Pick another name, or first: orcr loop rm ${fields.name}`,
        details: { path: fields.name, id: namesake.id },
      });
    }
    if (namesake) loops.remove(namesake.id);
    const id = randomUUID();
    loops.insert({ ...fields, id, status: "active", created_at: tx.now });
    const loop = loops.get(id);
    makePrivateDirectory(loopDataDir(tx.home, loop));
    saveEnvironment(tx, environmentIdOf(loop), environmentToPass(call, {}));
    return loop;
  });
}

export function pauseLoop(call: Call, name: string): LoopRow {
  return changeLoop(call, name, (tx, loop) => {
    requireNotEnded(loop);
    tx.store.loops.update(loop, { status: "paused", next_at: null });
    dropQueued(tx, loop);
    return loop;
  });
}

/** The times that passed during the pause are not made up for, unless it has no other. */
export async function resumeLoop(call: Call, name: string): Promise<LoopRow> {
  const { nextTime } = await import("../../services/runs/schedule.js");
  return changeLoop(call, name, (tx, loop) => {
    requireNotEnded(loop);
    if (loop.status === "paused") scheduleLoop(tx, loop, nextTime(loop, tx.now));
    return loop;
  });
}

export function removeLoop(call: Call, name: string): LoopRow {
  return changeLoop(call, name, (tx, loop) => {
    scheduleLoop(tx, loop, null);
    dropQueued(tx, loop);
    tx.store.loops.remove(loop.id);
    return loop;
  });
}

/** Starts a run apart from the schedule, under the same rule for overlaps. */
export function startLoopRun(call: Call, name: string): RunRow {
  return changeLoop(call, name, (tx, loop) => {
    requireCallerLive(tx, call.caller.node);
    requireNotEnded(loop);
    const other = runInTheWay(tx, loop);
    if (!other) return queueRun(tx, loop, null);
    throw new OrcrError(
      "invalid_state",
      `The loop ${loop.name} already has the run ${other.path}, which is ${other.status}.`,
      {
        hint: `Wait for it with \`orcr workflow wait /${other.path}\`, or end it with \`orcr loop run stop ${loop.name}\`.`,
        retryable: true,
        details: { status: other.status },
      },
    );
  });
}

function changeLoop<Result>(call: Call, name: string, change: (tx: Tx, loop: LoopRow) => Result): Result {
  requireUnconfined(call.caller, "change or run a loop");
  return changeRuns(call.runtime, (tx) => change(tx, resolveLoop(call, name)));
}

/** A run that has been resumed has work to lose, so it keeps its place. */
function dropQueued(tx: Tx, { name }: LoopRow): void {
  for (const run of tx.store.runs.list({ loop: name, statuses: ["queued"] }))
    if (run.execution === 0) haltRun(tx, run, { status: "stopped" });
}

function requireNotEnded({ name, status }: LoopRow): void {
  if (status !== "ended") return;
  throw new OrcrError("invalid_state", `The loop ${name} has ended.`, {
    hint: "Create it again, which may use the same name.",
    details: { status },
  });
}
