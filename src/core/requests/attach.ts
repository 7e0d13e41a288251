import { OrcrError } from "../../contract/errors.js";
import { isGoodEnd } from "../../contract/vocabulary.js";
import type { AgentRow } from "../../store/agents.js";
import { answerCommand } from "../failures/turn.js";
import { resumeCollection } from "../scheduling/gc.js";
import { moveAgent } from "../states/agent.js";
import type { Tx } from "../transaction/tx.js";
import { markForClosing } from "../turns/placement.js";
import { idleOrEnd } from "../turns/settle.js";
import { type Reopening, reopenAgent } from "./reopen.js";

// A person at an agent's terminal, by `orcr agent attach`.

interface Attaching {
  id: string;
  agentId: string;
  /** Whether to displace someone who is attached already. */
  takeover: boolean;
  /** Set if the person opens the agent's session in their own TUI, so that no turn may start. Else they view its pane. */
  reopening: Reopening | null;
}

export function addAttachment(tx: Tx, { id, agentId, takeover, reopening }: Attaching): AgentRow {
  const { agents, attachments, panes } = tx.store;
  const agent = agents.get(agentId);
  if (reopening) requireOpenable(tx, agent, reopening.recover);
  if (!takeover && attachments.of(agentId).length > 0) {
    throw new OrcrError("invalid_state", `Someone is attached to ${agent.path} already.`, {
      hint: `Displace them with \`orcr agent attach /${agent.path} --takeover\`.`,
      retryable: true,
    });
  }
  attachments.insert({ id, agent_id: agentId, exclusive: reopening !== null });
  if (reopening && agent.ended_at !== null) {
    reopenAgent(tx, agent, reopening);
    idleOrEnd(tx, moveAgent(tx, agentId, "Reopened"));
  }
  // Two TUIs on one session would each write a history of their own.
  const pane = reopening && panes.of(agentId);
  if (pane) markForClosing(tx, pane);
  return agents.get(agentId);
}

/** The agent can take turns again, and its idle time starts anew. */
export function removeAttachment(tx: Tx, { id }: { id: string }): void {
  const { agents, attachments } = tx.store;
  const attachment = attachments.find(id);
  if (!attachment) return;
  attachments.remove(id);
  const agent = agents.find(attachment.agent_id);
  if (agent) agents.update(agent, { gc_at: null });
  resumeCollection(tx, attachment.agent_id);
}

function requireOpenable({ store }: Tx, agent: AgentRow, recover: boolean): void {
  const { path, status, exit_reason } = agent;
  const refusal = (problem: string, hint: string): OrcrError =>
    new OrcrError("invalid_state", `${path} ${problem}.`, { hint, details: { status, exit_reason } });
  const turn = store.turns.openOf(agent.id);
  // A turn that is queued behind a person waits for whoever takes over from them too.
  if (turn && !store.attachments.anyExclusive(agent.id)) {
    const command = turn.blocked ? answerCommand(agent, turn.blocked) : `orcr agent logs /${path} --follow`;
    throw refusal(
      `is ${status}, with no pane to look at`,
      `Run \`${command}\`, or end the turn with \`orcr agent interrupt /${path}\` and attach then.`,
    );
  }
  if (agent.session_id === null) throw refusal("has no session to open", "Start a new agent with `orcr agent run`.");
  if (!recover && agent.ended_at !== null && !isGoodEnd(exit_reason)) {
    throw refusal(
      `ended badly (${exit_reason ?? status})`,
      `To go on from its half-done work: orcr agent attach /${path} --recover`,
    );
  }
}
