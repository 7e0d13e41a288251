import { once } from "node:events";
import { rmSync } from "node:fs";
import { buildSettings } from "../../config/settings.js";
import { OrcrError } from "../../contract/errors.js";
import { lookUpKey, recordKey } from "../../core/keys/keys.js";
import { ownBudget } from "../../core/limits/budgets.js";
import { type Blueprint, createAgent, draftAgent, Rehearsed } from "../../core/requests/create-agent.js";
import { makeWay } from "../../core/requests/recovery.js";
import { confined, requireMayGrant } from "../../core/rights/rights.js";
import { requireCapability } from "../../core/rights/support.js";
import { variablesOf } from "../../core/secrets/environment.js";
import { addedServers, inheritedMcpServers } from "../../core/secrets/mcp-servers.js";
import { emitForAgent } from "../../core/transaction/tx.js";
import { rest } from "../../core/turns/settle.js";
import { makePrivateDirectory } from "../../os/files.js";
import { settlesWithin } from "../../os/time.js";
import { getProvider } from "../../providers/registry.js";
import { runStandalone } from "../../providers/shared/standalone.js";
import type { AgentRow } from "../../store/agents.js";
import { sourceOf } from "../logs/transcripts.js";
import type { Call } from "../runtime/call.js";
import { environmentToPass } from "../runtime/caller-environment.js";
import { transition } from "../runtime/dispatch.js";
import { processesGone } from "../waits/processes-gone.js";
import { borrowWorktree } from "../worktrees/use.js";
import { withFlags } from "./access.js";
import { checkConfinement } from "./confinement.js";
import type { AgentRequest, TurnRequest } from "./request.js";
import { trustFor } from "./trust.js";
import { keyOfAgent } from "./turn-key.js";

/** A new agent with the source's settings. It has no conversation until `withCopy` gives it one. */
export function draftFork(call: Call, source: AgentRow, request: AgentRequest, env: Record<string, string>): Blueprint {
  const { config, store } = call.runtime;
  requireCapability(config, source, "fork", "forking");
  const chosen = buildSettings(
    (name, { flag, from }) => request[flag.name] ?? (from.fork === "copy" ? source.settings[name] : null),
  );
  const environment = environmentToPass(call, env);
  const inherited = inheritedMcpServers(call);
  const mcpServers = { ...addedServers(call.runtime, source, variablesOf(environment), inherited), ...inherited };
  const settings = {
    ...source.settings,
    ...chosen,
    own_permissions: chosen.permissions,
    ...withFlags(call, source.settings, request),
    trust_project: trustFor(call, request, source.settings.cwd, confined(call.caller) ?? source),
    max_iterations: Math.min(chosen.max_iterations, config.max_iterations),
    mcp_servers: Object.keys(mcpServers),
  };
  requireMayGrant(store, call.caller, settings);
  const budgetUsd = request.maxBudgetUsd ?? ownBudget(store, source)?.limit_usd ?? null;
  const resolved = { provider: source.provider, host: source.host, settings, budgetUsd };
  const blueprint = draftAgent(call, request, resolved, environment);
  checkConfinement(call, getProvider(source.provider, config), settings, variablesOf(blueprint.environment));
  return { ...blueprint, mcpServers, source };
}

/** Copies the source's conversation as it is now, and has `create` make the agent that goes on from the copy. */
export async function withCopy<Result>(
  call: Call,
  source: AgentRow,
  blueprint: Blueprint,
  create: (blueprint: Blueprint) => Result | Promise<Result>,
): Promise<Result> {
  // A copy stays in the provider's home, so none is made for a call that is refused, or that a key answers.
  try {
    return await create({ ...blueprint, rehearsal: true });
  } catch (thrown) {
    if (!(thrown instanceof Rehearsed)) throw thrown;
  }
  const { store, home } = call.runtime;
  const { session_id, memo } = source;
  if (session_id === null || store.attempts.activeOf(source.id)) throw notAtRest(source);
  const cursor = store.events.lastCursor();
  // A provider writes the end of its conversation as it exits.
  await processesGone(call.runtime, [source.id]);
  const dataDir = makePrivateDirectory(home.dataDir(blueprint));
  try {
    return await borrowWorktree(call.runtime, source, blueprint.environment.inherited, async () => {
      const copy = await copySession(call, source, blueprint, dataDir);
      const events = store.events.ofAgent(source.id);
      if (events.some((event) => event.cursor > cursor && event.type === "delivery")) throw notAtRest(source);
      return create({ ...blueprint, origin: { session_id: copy, forked_session_id: session_id, memo } });
    });
  } finally {
    if (!store.nodes.find(blueprint.id)) rmSync(dataDir, { recursive: true, force: true });
  }
}

export function createIdleAgent(
  call: Call,
  blueprint: Blueprint,
  request: TurnRequest,
): { id: string; replayed: boolean } {
  const key = keyOfAgent(call, blueprint, request, []);
  return transition(call.runtime, (tx) => {
    const known = lookUpKey(tx.store, key)?.node_id;
    if (!known) makeWay(tx, call, blueprint);
    const agent = known ? tx.store.agents.get(known) : createAgent(tx, call, blueprint);
    recordKey(tx, key, { node_id: agent.id });
    if (known) return { id: known, replayed: true };
    emitForAgent(tx, agent.id, { type: "status", data: { status: "idle", exit_reason: null } });
    rest(tx, agent);
    return { id: agent.id, replayed: false };
  });
}

function copySession(call: Call, agent: AgentRow, { environment }: Blueprint, dataDir: string): Promise<string> {
  const { runtime, signal } = call;
  const { fork } = getProvider(agent.provider, runtime.config);
  if (!fork) throw new Error(`${agent.provider} claims fork, and has none.`);
  const { start_timeout } = runtime.config;
  return runStandalone(sourceOf(runtime, agent, variablesOf(environment)), async (source) => {
    const copy = fork(source, dataDir);
    const inTime = await settlesWithin(Promise.race([copy, once(signal, "abort")]), start_timeout);
    signal.throwIfAborted();
    if (inTime) return copy;
    throw new OrcrError("agent_failed", `${agent.provider} did not copy its session within ${start_timeout} ms.`, {
      hint: `Run ${agent.settings.command[0]} by hand to see what it waits for, or raise start_timeout in config.`,
    });
  });
}

function notAtRest({ path, session_id, status }: AgentRow): OrcrError {
  const state = session_id === null ? "has no conversation yet" : "is in the middle of a turn";
  return new OrcrError("invalid_state", `${path} ${state}, so it can't be forked.`, {
    hint: `Let it finish a turn first: orcr agent wait /${path}`,
    details: { status },
  });
}
