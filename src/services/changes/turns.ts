import { OrcrError } from "../../contract/errors.js";
import { newestReached } from "../../core/keys/replay.js";
import type { AgentRow } from "../../store/agents.js";
import type { SnapshotRow } from "../../store/snapshots.js";
import type { Asker, Call } from "../runtime/call.js";

// What `agent diff` and `agent undo` both need of an agent's turns.

/** The number of the newest turn that the caller may know of, or 0. It refuses a `--turn` beyond that. */
export function newestNumber({ runtime, caller }: Asker, agent: AgentRow, asked: number | undefined): number {
  const newest = newestReached(runtime.store, caller, agent.id)?.number ?? 0;
  if (asked === undefined || asked <= newest) return newest;
  throw new OrcrError("not_found", `${agent.path} has no turn ${asked}.`, {
    hint: newest === 0 ? "It has had no turn." : `Its newest is ${newest}.`,
  });
}

/** The snapshots of the turns from `first` to `last`. It refuses if one has ended with its changes unknown. */
export function snapshotsOf({ runtime: { store } }: Call, agent: AgentRow, first: number, last: number): SnapshotRow[] {
  const turns = store.turns.allOf(agent.id).filter(({ number }) => number >= first && number <= last);
  return turns.flatMap(({ id, number, changes, changes_due, ended_at }) => {
    const row = store.snapshots.find(id);
    const isUnknown = changes === null && !changes_due && (ended_at !== null || row?.problem);
    if (isUnknown) throw unknownChanges(agent, number, row?.problem ?? "It has no snapshot.");
    return row ?? [];
  });
}

export function unknownChanges({ path }: AgentRow, number: number, problem: string): OrcrError {
  return new OrcrError("invalid_state", `What turn ${number} of ${path} changed is not known. ${problem}`, {
    hint: "Choose other turns with --turn, or ask git in its cwd.",
    details: { turn_number: number },
  });
}
