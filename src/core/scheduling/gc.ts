import type { AgentRow } from "../../store/agents.js";
import { moveAgent } from "../states/agent.js";
import type { Tx } from "../transaction/tx.js";
import { isInPersonsHands, placePane } from "../turns/placement.js";
import { endAgent, idleOrEnd, isExpectingMail } from "../turns/settle.js";

/** Parks agents that have been idle too long, and reaps those parked too long. Returns whether its room ran out. */
export function collectGarbage(tx: Tx): boolean {
  const due = tx.store.agents.dueForCollection(tx.now, Math.max(tx.room, 0));
  tx.room -= due.length;
  for (const agent of due) collect(tx, agent);
  return tx.room <= 0;
}

/** A TUI takes some 200 MB, so beyond `max_idle_panes` the longest idle go at once. */
export function reapSurplusPanes(tx: Tx): void {
  const idle = tx.store.panes.idleAgentIds();
  const surplus = idle.length - tx.config.max_idle_panes;
  if (surplus <= 0) return;
  const spare = idle
    .map((id) => tx.store.agents.get(id))
    .filter((agent) => agent.settings.gc !== "never" && !isInPersonsHands(tx, agent.id) && !isExpectingMail(tx, agent));
  for (const agent of spare.reverse().slice(0, surplus)) endAgent(tx, agent, "reaped");
}

/** Restarts the idle time of an agent whose collection was put off, by a person or by unread mail. */
export function resumeCollection(tx: Tx, agentId: string): void {
  const agent = tx.store.agents.find(agentId);
  if (!agent || agent.gc_at !== null || agent.settings.gc === "never") return;
  if (agent.status === "idle") idleOrEnd(tx, agent);
  else if (agent.status === "parked") tx.store.agents.update(agent, { gc_at: tx.now + tx.config.reap_after });
}

function collect(tx: Tx, agent: AgentRow): void {
  const { agents, inputs, turns } = tx.store;
  const reapAt = (agent.gc_at ?? tx.now) + (agent.status === "idle" ? tx.config.reap_after : 0);
  // Mail that an interrupt left unread waits for the agent's next turn, whose end sets the time anew.
  if (isInPersonsHands(tx, agent.id) || inputs.unread(agent.id).length > 0) agents.update(agent, { gc_at: null });
  else if (turns.anyActiveBelow(agent.id))
    agents.update(agent, { gc_at: tx.now + Math.max(tx.config.park_after, 1000) });
  else if (reapAt <= tx.now) endAgent(tx, agent, "reaped");
  else {
    placePane(tx, agents.update(moveAgent(tx, agent.id, "Parked"), { gc_at: reapAt }));
  }
}
