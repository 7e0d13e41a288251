import type { AgentRow } from "../store/agents.js";
import { endAgent, isExpectingMail } from "./settle.js";
import { setStatus, type Tx } from "./tx.js";

/** Parks the agents that have been idle long enough, and reaps those that have been parked long enough. */
export function collectGarbage(tx: Tx): void {
  for (const agent of tx.store.agents.dueForCollection(tx.now)) collect(tx, agent);
}

function collect(tx: Tx, agent: AgentRow): void {
  const { agents } = tx.store;
  const reapAt = (agent.gc_at ?? tx.now) + (agent.status === "idle" ? tx.config.reap_after : 0);
  if (isExpectingMail(tx, agent)) agents.update(agent, { gc_at: tx.now + Math.max(tx.config.park_after, 1000) });
  else if (reapAt > tx.now) agents.update(setStatus(tx, agent.id, "parked"), { gc_at: reapAt });
  else endAgent(tx, agent, "reaped");
}
