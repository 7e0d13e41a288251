import { resumedRun } from "../../core/keys/replay.js";
import type { Started } from "../../core/requests/start.js";
import type { RunRow } from "../../store/runs.js";
import type { SnapshotRow } from "../../store/snapshots.js";
import type { StoreReader } from "../../store/store.js";
import type { TurnRow } from "../../store/turns.js";
import type { Call } from "../runtime/call.js";

/**
 * Checks that the files still have the changes of replayed turns. A resumed run gets missing ones put back, and any
 * other caller gets a warning.
 */
export async function checkReplays(call: Call, started: Pick<Started, "turn" | "replayed">[]): Promise<void> {
  const { store, sandboxed } = call.runtime;
  const turns = started.flatMap(({ turn, replayed }) => (replayed ? turn : []));
  if (turns.length === 0 || sandboxed) return;
  const run = resumedRun(store, call.caller);
  const rows = snapshotsWithEdits(store, run ? turns.flatMap((turn) => withRecovered(store, run, turn)) : turns);
  if (rows.length === 0) return;
  if (run) await (await import("./put-back.js")).putBackSteps(call, run.id, rows);
  else await (await import("./gone.js")).warnIfGone(call, rows);
}

/** A nested run that is replayed doesn't take its steps again, so a resumed run gets all their changes back at once. */
export async function checkReplayedRun(call: Call, nested: RunRow): Promise<void> {
  const { store } = call.runtime;
  const run = resumedRun(store, call.caller);
  const rows = run && nested.ended_at !== null ? snapshotsWithEdits(store, turnsOf(store, nested)) : [];
  if (run && rows.length > 0) await (await import("./put-back.js")).putBackSteps(call, run.id, rows);
}

function turnsOf(store: StoreReader, run: RunRow): TurnRow[] {
  return store.keys.summariesOf(run.id).flatMap(({ kind, id, turn_number }) => {
    if (id === null) return [];
    if (kind === "run") return turnsOf(store, store.runs.get(id));
    const turn = turn_number === null ? null : store.turns.numbered(id, turn_number);
    return turn ? withRecovered(store, run, turn) : [];
  });
}

/** A step's turn, after the turns that were cut or failed and which it went on from. */
function withRecovered(store: StoreReader, run: RunRow, turn: TurnRow): TurnRow[] {
  const before = store.turns.numbered(turn.agent_id, turn.number - 1);
  if (!before?.error || before.created_at < run.created_at) return [turn];
  const isStep = store.keys.stepsOn(run.id, turn.agent_id).some(({ taken_by }) => taken_by === before.id);
  return isStep ? [turn] : [...withRecovered(store, run, before), turn];
}

function snapshotsWithEdits({ snapshots }: StoreReader, turns: TurnRow[]): SnapshotRow[] {
  const rows = turns.flatMap(({ id, changes }) => (changes?.files.length ? snapshots.get(id) : []));
  return rows.filter(({ open, landed }) => !open && !landed);
}
