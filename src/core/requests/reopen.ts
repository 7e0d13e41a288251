import { failure, OrcrError } from "../../contract/errors.js";
import { isGoodEnd } from "../../contract/vocabulary.js";
import type { AgentRow, AgentSettings } from "../../store/agents.js";
import type { TurnRow } from "../../store/turns.js";
import { answerHint, recoverHint } from "../failures/turn.js";
import { requireSettingsSupported } from "../rights/support.js";
import { type SavedEnvironment, saveEnvironment, variablesOf } from "../secrets/environment.js";
import { type AddedServers, addedServers, saveMcpServers } from "../secrets/mcp-servers.js";
import type { Tx } from "../transaction/tx.js";
import { closeTurn } from "../turns/settle.js";
import { requirePathFree } from "./create-node.js";

export interface Reopening {
  environment: SavedEnvironment;
  /** Whether the caller accepts the half-done work of an agent that ended badly. */
  recover: boolean;
  /** The MCP servers that a retry with a key has brought. */
  mcpServers?: AddedServers;
  /** The contents of the files that its MCP servers were read from, by path. */
  mcpConfigs: Record<string, string>;
  /** Replaces the agent's own, if the call has `--fallback`. */
  fallback?: Pick<AgentSettings, "fallback" | "standbys">;
}

/** Makes an agent ready for a new turn, or says why it can't have one. */
export function reopenAgent(
  tx: Tx,
  agent: AgentRow,
  { environment, recover, mcpServers, mcpConfigs, fallback }: Reopening,
): void {
  const open = tx.store.turns.openOf(agent.id);
  if (open) replaceTurn(tx, agent, open);
  if (agent.ended_at !== null) revive(tx, agent, recover);
  if (fallback) tx.store.agents.update(agent, { settings: { ...agent.settings, ...fallback } });
  saveEnvironment(tx, agent.id, environment);
  saveMcpServers(
    tx,
    agent.id,
    addedServers(tx.store, agent, { env: variablesOf(environment), configs: mcpConfigs, offered: mcpServers }),
  );
}

/** A new prompt may take the place of an answer once no provider is waiting for that. */
function replaceTurn(tx: Tx, agent: AgentRow, turn: TurnRow): void {
  const ref = `/${agent.path}`;
  if (turn.status !== "blocked") {
    throw new OrcrError("invalid_state", `${agent.path} is busy: it is ${agent.status}.`, {
      hint: `Wait for it with \`orcr agent wait ${ref}\`, or queue a message with \`orcr agent send ${ref} TEXT\`.`,
      retryable: true,
      details: { status: agent.status },
    });
  }
  if (turn.blocked && tx.store.attempts.activeOf(agent.id)) {
    throw new OrcrError("invalid_state", `${agent.path} is waiting for an answer.`, {
      hint: `${answerHint(agent, turn.blocked)}. Or drop the question: orcr agent interrupt ${ref}`,
      details: { status: agent.status },
    });
  }
  const unanswered = failure("agent_stopped", `${agent.path} was given a new prompt instead of an answer.`);
  closeTurn(tx, turn, "Replaced", { error: turn.error ?? unanswered });
}

function revive(tx: Tx, agent: AgentRow, recover: boolean): void {
  const { status, exit_reason } = agent;
  if (agent.successor_id !== null) {
    throw new OrcrError("invalid_state", `That is the session which ${agent.path} gave up when it fell back.`, {
      hint: `Go on with ${agent.successor_id}, or with a copy of this session: orcr agent fork ${agent.id} PROMPT`,
    });
  }
  if (!recover && !isGoodEnd(exit_reason)) {
    throw new OrcrError("invalid_state", `${agent.path} ended badly (${exit_reason ?? status}).`, {
      hint: recoverHint(agent),
      details: { status, exit_reason },
    });
  }
  // `agent mode` reaches an ended agent even if its provider can't hold it to that mode.
  requireSettingsSupported(tx, agent);
  requirePathFree(tx, agent.path);
  tx.store.nodes.update(agent, { ended_at: null });
}
