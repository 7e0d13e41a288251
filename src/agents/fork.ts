import { OrcrError } from "../contract/errors.js";
import type { AgentRow } from "../store/agents.js";
import type { Call } from "./call.js";
import { type Blueprint, createAgent, draftAgent } from "./create-agent.js";
import { lookUpKey, recordKey } from "./keys.js";
import { inheritedMcpServers, savedMcpServers } from "./mcp-servers.js";
import type { AgentRequest, TurnRequest } from "./request.js";
import { environmentToPass, requireMayGrant } from "./rights.js";
import { rest } from "./settle.js";
import { requireCapability } from "./support.js";
import { transition } from "./transition.js";
import { keyOfAgent } from "./turn-key.js";
import { emitForAgent } from "./tx.js";

type ForkRequest = Pick<AgentRequest, "name" | "path" | "model" | "effort" | "permissions" | "gc" | "label" | "detach">;

/** A new agent with the source's settings, whose first turn copies the source's conversation. */
export function draftFork(call: Call, source: AgentRow, request: ForkRequest, env: Record<string, string>): Blueprint {
  const { config, store, home } = call.runtime;
  requireCapability(config, source, "fork", "forking");
  if (source.session_id === null || store.attempts.activeOf(source.id)) {
    const state = source.session_id === null ? "has no conversation yet" : "is in the middle of a turn";
    throw new OrcrError("invalid_state", `${source.path} ${state}, so it can't be forked.`, {
      hint: `Let it finish a turn first: orcr agent wait /${source.path}`,
      details: { status: source.status },
    });
  }
  const { model, effort, permissions } = source.settings;
  const mcpServers = { ...savedMcpServers(home, source), ...inheritedMcpServers(call) };
  const settings = {
    ...source.settings,
    model: request.model ?? model,
    effort: request.effort ?? effort,
    permissions: request.permissions ?? permissions,
    mcp_servers: Object.keys(mcpServers),
    gc: request.gc ?? "auto",
    surface: "lane" as const,
    label: request.label ?? null,
  };
  requireMayGrant(call.caller, settings);
  const resolved = { provider: source.provider, host: source.host, settings, budgetUsd: null };
  const blueprint = draftAgent(call, request, resolved, environmentToPass(call, env));
  return {
    ...blueprint,
    mcpServers,
    origin: { forked_session_id: source.session_id, memo: source.memo },
  };
}

export function createIdleAgent(
  call: Call,
  blueprint: Blueprint,
  request: TurnRequest,
): { id: string; replayed: boolean } {
  const key = keyOfAgent(call, blueprint, request.key, [], request.env);
  return transition(call.runtime, (tx) => {
    const known = lookUpKey(tx.store, key)?.node_id;
    const agent = known ? tx.store.agents.get(known) : createAgent(tx, call, blueprint);
    recordKey(tx, key, { node_id: agent.id });
    if (known) return { id: known, replayed: true };
    emitForAgent(tx, agent.id, { type: "status", data: { status: "idle", exit_reason: null } });
    rest(tx, agent);
    return { id: agent.id, replayed: false };
  });
}
