import { OrcrError } from "../../contract/errors.js";
import type { AgentRow } from "../../store/agents.js";
import type { SnapshotRow } from "../../store/snapshots.js";
import type { Call } from "../runtime/call.js";

// What `agent diff` and `agent undo` both need of an agent's turns.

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
