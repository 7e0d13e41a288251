import { filterEnvironment } from "../../os/environment.js";
import { secretVariables } from "../../os/secrets.js";
import type { AgentRow } from "../../store/agents.js";
import type { KeyRow } from "../../store/keys.js";
import type { Store } from "../../store/store.js";
import type { Call } from "../call.js";
import type { Blueprint } from "../start/create-agent.js";
import type { AgentRequest, TurnRequest } from "../start/request.js";
import type { Taker } from "../start/start.js";
import { type Key, keyFor, lookUpKey } from "./keys.js";
import type { Values } from "./terms.js";

// Limits are no part of a request, so that a turn which met one can be tried again with more. Nor is what only says
// where an agent is found and how long it stays: its name, host, label and the like.

/** The settings that change what an answer means, each with the field of a request that names it. */
const SETTINGS = {
  provider: "agent",
  model: "model",
  effort: "effort",
  profile: "profile",
  persona: "persona",
  allowed_tools: "allowedTools",
  permissions: "permissions",
  add_dirs: "addDir",
  network: "network",
  allow_hosts: "allowHost",
  trust_project: "trustProject",
  mcp_servers: "mcpServers",
} as const satisfies Record<string, keyof AgentRequest>;

export function keyOfTurn(call: Call, taker: Taker, request: TurnRequest): Key | null {
  const { key, prompt, options, env, raw } = request;
  const work = [prompt, options.schema, options.check];
  if ("blueprint" in taker) return keyOfAgent(call, taker.blueprint, request, work);
  return keyFor(call, key, {
    named: { verb: "resume", target: taker.agent.id, ...turnTerms(request) },
    released: () => ({ request: ["resume", taker.agent.id, work] }),
    // A path may have had several agents by the time that a step is replayed.
    step: ["resume", taker.agent.path, work, env],
    extras: { raw: raw || undefined },
  });
}

export function keyOfAgent(call: Call, blueprint: Blueprint, turn: TurnRequest, work: unknown[]): Key | null {
  const { source, request, settings } = blueprint;
  const { name, path, agent, model, effort, profile, persona, allowedTools, worktree = false } = request;
  const task = ["start", worktree, work];
  // A recipe has no secrets, so a new token makes no other server.
  const servers = Object.entries(request.mcpServers ?? {}).map(([server, { recipe }]) => [server, recipe.template]);
  const values: Values = { ...settingsOf(blueprint), mcp_servers: Object.fromEntries(servers) };
  const named: Values = {};
  const defaults: Values = {};
  for (const [term, field] of Object.entries(SETTINGS))
    (request[field] === undefined ? defaults : named)[term] = values[term];
  const { permissions, add_dirs, network, allow_hosts, trust_project, mcp_servers } = named;
  const where = { target: source?.id, cwd: settings.cwd, worktree };
  return keyFor(call, turn.key, {
    named: { verb: source ? "fork" : "start", ...turnTerms(turn), ...where, ...named },
    defaults,
    released: (known) => {
      const first = firstSettings(call.runtime.store, known);
      return { request: [task, settings.cwd, source?.id, first.provider, first.model], settings: first };
    },
    step: [
      task,
      // A fork's cwd is its source's, and by the time of a replay that path may have an agent that works elsewhere.
      source ? { fork: source.path } : settings.cwd,
      [name, path, agent, model, effort, profile, persona, allowedTools, turn.env],
    ],
    extras: { permissions, add_dirs, network, allow_hosts, trust_project, mcp_servers, raw: turn.raw || undefined },
  });
}

/** It stands for the list, so that another list is a conflict, and that before any member's check is run again. */
export function keyOfTeam(call: Call, given: string | null, verb: string, members: { prompt: string }[]): Key | null {
  if (given === null) return null;
  const prompts = members.map(({ prompt }) => prompt);
  const key = keyFor(call, given, {
    named: { verb, list: prompts },
    released: () => ({ request: [verb, ...prompts] }),
    step: [],
  });
  lookUpKey(call.runtime.store, key);
  return key;
}

/** A secret in `--env` lets an agent work, and says nothing of what it is to do. */
function turnTerms({ prompt, raw, options: { schema, check }, env }: TurnRequest): Values {
  const secrets = secretVariables(env);
  return { prompt, raw, schema, check, env: filterEnvironment(env, (name) => !secrets.includes(name)) };
}

function settingsOf({ provider, settings }: Pick<AgentRow, "provider" | "settings">): Values {
  const { model, effort, profile, persona, permissions, network, trust_project } = settings;
  const asSet = (list: string[] | null): string[] | null => list && [...new Set(list)].sort();
  return {
    ...{ provider, model, effort, profile, persona, permissions, network, trust_project },
    allowed_tools: asSet(settings.allowed_tools),
    add_dirs: asSet(settings.add_dirs),
    allow_hosts: asSet(settings.allow_hosts),
  };
}

/** What the key's agent started with, as far as that is known: `agent mode` leaves no record of the mode before. */
function firstSettings({ agents, turns, events }: Store, { turn_id, node_id }: KeyRow): Values {
  const agent = agents.find(turn_id === null ? node_id : turns.get(turn_id).agent_id);
  if (!agent) return {};
  const { permissions, ...fixed } = settingsOf(agent);
  return events.ofAgent(agent.id).some(({ type }) => type === "mode") ? fixed : { ...fixed, permissions };
}
