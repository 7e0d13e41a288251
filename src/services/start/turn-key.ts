import { type Key, keyFor, lookUpKey } from "../../core/keys/keys.js";
import type { Values } from "../../core/keys/terms.js";
import type { Blueprint } from "../../core/requests/create-agent.js";
import { isNamedSecret, secretsWithin } from "../../os/secrets.js";
import type { AgentRow, AgentSettings } from "../../store/agents.js";
import type { KeyRow } from "../../store/keys.js";
import type { Store } from "../../store/store.js";
import type { Call } from "../runtime/call.js";
import type { AgentRequest, TurnRequest } from "./request.js";
import type { Taker } from "./start.js";

// Limits are no part of a request, so that a turn which met one can be tried again with more. Nor is what only says
// where an agent is found and how long it stays: its name, host, label and the like.

/** Every other setting is compared as it is stored, a new one too. The cwd and MCP servers have terms of their own. */
const NOT_COMPARED: string[] = [
  "max_iterations",
  "max_tokens",
  "timeout_ms",
  "gc",
  "surface",
  "label",
  "command",
  "provider_home",
  "own_permissions",
  "cwd",
  "mcp_servers",
] satisfies (keyof AgentSettings)[];

/** The field of a request that names a setting, where that is not the setting's name in camel case. */
const FIELDS: Record<string, keyof AgentRequest> = { provider: "agent", add_dirs: "addDir", allow_hosts: "allowHost" };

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
  for (const [term, value] of Object.entries(values)) (isNamed(request, term) ? named : defaults)[term] = value;
  const inStep = ["provider", "model", "effort", "profile", "persona", "allowed_tools"];
  const extras = Object.fromEntries(Object.entries(named).filter(([term]) => !inStep.includes(term)));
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
    extras: { ...extras, raw: turn.raw || undefined },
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

/** A secret in `--env` lets an agent work, and says nothing of what it is to do. The address around a password does. */
function turnTerms({ prompt, raw, options: { schema, check }, env }: TurnRequest): Values {
  const open = Object.entries(env)
    .filter(([name, value]) => !isNamedSecret(name, value))
    .map(([name, value]) => [name, secretsWithin(value).reduce((text, secret) => text.replace(secret, ""), value)]);
  return { prompt, raw, schema, check, env: Object.fromEntries(open) };
}

/** The order of a list is no part of it. */
function settingsOf({ provider, settings }: Pick<AgentRow, "provider" | "settings">): Values {
  const compared = Object.entries({ provider, ...settings }).filter(([term]) => !NOT_COMPARED.includes(term));
  return Object.fromEntries(
    compared.map(([term, value]) => [term, Array.isArray(value) ? [...new Set(value)].sort() : value]),
  );
}

function isNamed(request: AgentRequest, term: string): boolean {
  const field = FIELDS[term] ?? term.replace(/_(.)/g, (_, letter: string) => letter.toUpperCase());
  return Reflect.get(request, field) !== undefined;
}

/** What the key's agent started with, as far as that is known: `agent mode` leaves no record of the mode before. */
function firstSettings({ agents, turns, events }: Store, { turn_id, node_id }: KeyRow): Values {
  const agent = agents.find(turn_id === null ? node_id : turns.get(turn_id).agent_id);
  if (!agent) return {};
  const { permissions, ...fixed } = settingsOf(agent);
  return events.ofAgent(agent.id).some(({ type }) => type === "mode") ? fixed : { ...fixed, permissions };
}
