import { rmSync } from "node:fs";
import { buildSettings } from "../../config/settings.js";
import { OrcrError } from "../../contract/errors.js";
import type { Event, EventType, Result } from "../../core/apply.js";
import { ownBudget } from "../../core/limits/budgets.js";
import type { Blueprint } from "../../core/requests/create-agent.js";
import type { Started } from "../../core/requests/start.js";
import { confined } from "../../core/rights/rights.js";
import { requireCapability } from "../../core/rights/support.js";
import { variablesOf } from "../../core/secrets/environment.js";
import { addedServers } from "../../core/secrets/mcp-servers.js";
import { makePrivateDirectory } from "../../os/files.js";
import { getProvider } from "../../providers/registry.js";
import type { AgentRow } from "../../store/agents.js";
import { checkReplays } from "../changes/replays.js";
import { sourceOf } from "../logs/transcripts.js";
import type { Call } from "../runtime/call.js";
import { environmentToPass, inheritedMcpServers, readMcpConfigs, requireMayDirect } from "../runtime/caller.js";
import { dispatch, preview } from "../runtime/dispatch.js";
import { runWithDeadline } from "../runtime/standalone.js";
import { processesGone } from "../waits/processes-gone.js";
import { borrowWorktree } from "../worktrees/use.js";
import { withFlags } from "./access.js";
import { checkConfinement } from "./confinement.js";
import { type AgentRequest, type Draft, draftAgent, isBudgeted, type TurnCall } from "./draft.js";
import { trustFor } from "./profiles.js";
import { resolveStandbys } from "./standbys.js";
import { turnRequested } from "./start.js";
import { keyOfAgent } from "./turn-key.js";

type Fork = Draft & { source: AgentRow };

/** A new agent with the source's settings. It has no conversation until `withCopy` gives it one. */
export async function draftFork(call: Call, source: AgentRow, request: AgentRequest, turn: TurnCall): Promise<Fork> {
  const { config, store } = call.runtime;
  requireCapability(call.runtime, source, "fork", "forking");
  const chosen = buildSettings(
    (name, { flag, from }) => request[flag.name] ?? (from.fork === "copy" ? source.settings[name] : null),
  );
  const environment = environmentToPass(call, turn.env);
  const inherited = inheritedMcpServers(call);
  const mcpServers = {
    ...addedServers(store, source, {
      env: variablesOf(environment),
      configs: readMcpConfigs(store, source.id),
      offered: inherited,
    }),
    ...inherited,
  };
  const settings = {
    ...source.settings,
    ...chosen,
    own_permissions: chosen.permissions,
    ...withFlags(call, source.settings, request),
    trust_project: trustFor(call, request, source.settings.cwd, confined(call.caller) ?? source),
    max_iterations: Math.min(chosen.max_iterations, config.max_iterations),
    mcp_servers: Object.keys(mcpServers),
  };
  requireMayDirect(call, settings);
  const budgetUsd = request.maxBudgetUsd ?? ownBudget(store, source)?.limit_usd ?? null;
  const resolved = { provider: source.provider, host: source.host, settings, budgetUsd };
  const env = variablesOf(environment);
  const needs = { env, budgeted: isBudgeted(call.caller, request, budgetUsd), first: turn };
  settings.standbys = await resolveStandbys(call, resolved, needs);
  const blueprint = draftAgent(call, request, resolved, environment);
  checkConfinement(call, getProvider(source.provider, config), settings, env);
  return { ...blueprint, mcpServers, source };
}

export async function forkWithTurn(call: Call, fork: Fork, request: TurnCall): Promise<Started> {
  const event = await turnRequested(call, { blueprint: fork }, request);
  const { order } = event;
  const eventFor = (blueprint: Blueprint): typeof event => ({
    ...event,
    order: { ...order, assignee: { ...order.assignee, blueprint } },
  });
  const started = await withCopy<"TurnRequested">(call, fork, eventFor, ({ turn }) => turn.agent_id);
  await checkReplays(call, [started]);
  return started;
}

export function forkIdle(call: Call, fork: Fork, request: TurnCall): Promise<Result<"IdleForkRequested">> {
  const key = keyOfAgent(call, fork, request, []);
  const event = { type: "IdleForkRequested", caller: call.caller, key } as const;
  const eventFor = (blueprint: Blueprint): Event<"IdleForkRequested"> => ({ ...event, blueprint });
  return withCopy(call, fork, eventFor, ({ id }) => id);
}

/** Copies the source's conversation as it is now, and dispatches the event that makes an agent from the copy. */
async function withCopy<Type extends EventType>(
  call: Call,
  fork: Fork,
  eventFor: (blueprint: Blueprint) => Event<Type>,
  agentOf: (result: Result<Type>) => string,
): Promise<Result<Type>> {
  const { runtime } = call;
  const { store, home } = runtime;
  const { source } = fork;
  const { session_id, memo } = source;
  const withSession = (copy: string): Event<Type> =>
    eventFor({ ...fork, origin: { session_id: copy, forked_session_id: session_id, memo } });
  // A copy stays in the provider's home, so none is made for a call that is refused, or that a key answers.
  if (agentOf(preview(runtime, withSession("none yet"))) !== fork.id) return dispatch(runtime, eventFor(fork));
  if (session_id === null || store.attempts.activeOf(source.id)) throw notAtRest(source);
  const cursor = store.events.lastCursor();
  // A provider writes the end of its conversation as it exits.
  await processesGone(runtime, [source.id]);
  const dataDir = makePrivateDirectory(home.dataDir(fork));
  try {
    return await borrowWorktree(runtime, source, fork.environment.inherited, async () => {
      const copy = await copySession(call, source, fork, dataDir);
      const events = store.events.ofAgent(source.id);
      if (events.some((event) => event.cursor > cursor && event.type === "delivery")) throw notAtRest(source);
      return dispatch(runtime, withSession(copy));
    });
  } finally {
    if (!store.nodes.find(fork.id)) rmSync(dataDir, { recursive: true, force: true });
  }
}

function copySession(call: Call, agent: AgentRow, { environment }: Blueprint, dataDir: string): Promise<string> {
  const { runtime } = call;
  const { fork } = getProvider(agent.provider, runtime.config);
  if (!fork) throw new Error(`${agent.provider} claims fork, and has none.`);
  const own = sourceOf(runtime, agent, variablesOf(environment));
  const task = { name: agent.provider, what: "copy its session" };
  return runWithDeadline(call, task, own, (source) => fork(source, dataDir));
}

function notAtRest({ path, session_id, status }: AgentRow): OrcrError {
  const state = session_id === null ? "has no conversation yet" : "is in the middle of a turn";
  return new OrcrError("invalid_state", `${path} ${state}, so it can't be forked.`, {
    hint: `Let it finish a turn first: orcr agent wait /${path}`,
    details: { status },
  });
}
