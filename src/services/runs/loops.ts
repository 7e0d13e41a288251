import { createRun } from "../../core/runs/lifecycle.js";
import { environmentIdOf } from "../../core/runs/loop-environment.js";
import { changeRuns } from "../../core/runs/supervision.js";
import { findEnvironment, forgetEnvironment } from "../../core/secrets/environment.js";
import type { Tx } from "../../core/transaction/tx.js";
import type { LoopRow } from "../../store/loops.js";
import type { RunRow } from "../../store/runs.js";
import type { Runtime } from "../runtime/runtime.js";
import { loopDataDir } from "./views.js";

/** Starts one run for each loop that is due, however many of its times have passed. */
export async function fireLoops(runtime: Runtime): Promise<RunRow[]> {
  if (runtime.store.loops.due(Date.now()).length === 0) return changeRuns(runtime, () => []);
  const { nextTime } = await import("./schedule.js");
  return changeRuns(runtime, (tx) =>
    tx.store.loops.due(tx.now).flatMap((loop) => {
      // A single time has no next one to make up for it, so it waits its turn.
      const skip = loop.cron !== null && runInTheWay(tx, loop) !== null;
      const run = skip ? [] : [queueRun(tx, loop, loop.next_at)];
      tx.store.loops.update(loop, { skipped: loop.skipped + Number(skip) });
      scheduleLoop(tx, loop, loop.cron === null ? null : nextTime(loop, tx.now));
      return run;
    }),
  );
}

/** With no time left the loop ends. */
export function scheduleLoop(tx: Tx, loop: LoopRow, next_at: number | null): void {
  tx.store.loops.update(loop, { next_at, status: next_at === null ? "ended" : "active" });
  if (next_at === null) forgetEnvironment(tx, environmentIdOf(loop));
}

/** The run that leaves no room for another. A queue holds one, so that a slow run is never followed by a burst. */
export function runInTheWay({ store }: Tx, { name, overlap }: LoopRow): RunRow | null {
  return store.runs.list({ loop: name, statuses: overlap === "skip" ? ["queued", "running"] : ["queued"] })[0] ?? null;
}

export function queueRun(tx: Tx, loop: LoopRow, due_at: number | null): RunRow {
  const { name, command, cwd, env_file, limits } = loop;
  return createRun(tx, null, {
    directory: name,
    fields: { loop: name, due_at, command, cwd, env_file },
    limits,
    origin: { environment: findEnvironment(tx.home, environmentIdOf(loop)), traceparent: null },
    detached: false,
    loopDataDir: loopDataDir(tx.home, loop),
  });
}
