import type { RunStatus } from "../../contract/run.js";
import type { RunRow } from "../../store/runs.js";
import type { Columns } from "../../store/table.js";
import type { Tx } from "../transaction/tx.js";
import { type Move, requireLegal } from "./move.js";

const CUT_SHORT = ["paused", "failed", "timed_out", "lost"] as const;

/** Every way in which a run's status can change. It starts as `queued`. */
export const RUN_MOVES = {
  Began: { from: ["queued"], to: "running", when: "No other run of its loop is in the way" },
  Completed: { from: ["running"], to: "completed", when: "Its command exits with 0" },
  Failed: { from: ["running"], to: "failed", when: "Its command fails or can't start, or no supervisor will start" },
  TimedOut: { from: ["running"], to: "timed_out", when: "`--timeout` has passed" },
  SupervisorLost: { from: ["running"], to: "lost", when: "Its supervisor dies" },
  Paused: {
    from: ["queued", "running"],
    to: "paused",
    when: "`workflow pause`, a signal, or the run that owns it is cut short",
  },
  Stopped: {
    from: ["queued", "running", ...CUT_SHORT],
    to: "stopped",
    when: "`workflow stop`, its owner ends, or its loop stops before it begins",
  },
  Resumed: {
    from: [...CUT_SHORT, "completed", "stopped"],
    to: "queued",
    when: "`workflow resume`, or `workflow run` with its key, which alone restarts a stopped run",
  },
} as const satisfies Record<string, Move<RunStatus>>;

export type RunMove = keyof typeof RUN_MOVES;

/** Changes a run's status, and these other columns with it. Returns the run as it is then. */
export function moveRun({ store }: Tx, id: string, name: RunMove, changes: Columns<RunRow> = {}): RunRow {
  const run = store.runs.get(id);
  requireLegal(run.path, run.status, name, RUN_MOVES[name]);
  return store.runs.move(run, RUN_MOVES[name].to, changes);
}
