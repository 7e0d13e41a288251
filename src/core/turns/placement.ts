import { directoryOf } from "../../contract/path.js";
import type { AgentRow } from "../../store/agents.js";
import type { PaneRow } from "../../store/panes.js";
import type { ReadContext, Tx } from "../transaction/tx.js";

// Where an agent's pane belongs. A rule only marks the pane as due, and `services/panes` closes or moves it.

const SHORTEST_CHECK_MS = 1000;

/** Has the pane closed if its agent has ended, moved if it is in the wrong workspace, and otherwise checked on later. */
export function placePane(tx: Tx, agent: AgentRow): void {
  const pane = unattendedPane(tx, agent.id);
  if (!pane) return;
  if (agent.ended_at !== null) markForClosing(tx, pane);
  else if (pane.workspace !== workspaceOf(agent)) tx.store.panes.update(pane, { workspace: null, due_at: tx.now });
  else tx.store.panes.update(pane, { due_at: nextCheck(tx) });
}

/** When to see whether a pane is still there. */
export function nextCheck({ now, config }: Tx): number {
  return now + Math.max(config.park_after, SHORTEST_CHECK_MS);
}

export function markForClosing(tx: Tx, pane: PaneRow): void {
  tx.store.panes.update(pane, { closing: true, due_at: tx.now });
}

/** The agent's pane, unless a runner has it or it is closing. */
export function unattendedPane({ store }: ReadContext, agentId: string): PaneRow | null {
  const pane = store.panes.of(agentId);
  return pane && !pane.closing && !store.attempts.openOf(agentId) ? pane : null;
}

export function workspaceOf({ path, status }: AgentRow): string {
  if (status === "parked") return "idle";
  return directoryOf(path).split("/")[0] || "default";
}

/** Whether someone is attached to the agent, or has typed to the TUI that it has now. */
export function isInPersonsHands({ store }: ReadContext, agentId: string): boolean {
  const pane = store.panes.of(agentId);
  return (pane?.typed_to && !pane.closing) || store.attachments.of(agentId).length > 0;
}
