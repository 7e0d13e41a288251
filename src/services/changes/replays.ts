import { resumedRun } from "../../core/keys/replay.js";
import type { Started } from "../../core/requests/start.js";
import type { Call } from "../runtime/call.js";

/** Sees to the changes of the turns that a key has replayed: a resumed run gets them back, and any other caller is told. */
export async function checkReplays(call: Call, started: Pick<Started, "turn" | "replayed">[]): Promise<void> {
  const { store, sandboxed } = call.runtime;
  const turns = started.flatMap(({ turn, replayed }) => (replayed && turn.changes?.files.length ? turn : []));
  const rows = turns.map(({ id }) => store.snapshots.get(id)).filter(({ open, landed }) => !open && !landed);
  if (rows.length === 0 || sandboxed) return;
  const run = resumedRun(store, call.caller);
  if (run) await (await import("./put-back.js")).putBackSteps(call, run.id, rows);
  else await (await import("./gone.js")).warnIfGone(call, rows);
}
