import { pickSettings, type Row } from "../../config/settings.js";
import { type Key, keyFor, lookUpKey } from "../../core/keys/keys.js";
import type { Values } from "../../core/keys/terms.js";
import type { Assignee } from "../../core/requests/start.js";
import { isNamedSecret, secretsWithin } from "../../os/secrets/secrets.js";
import type { AgentRow } from "../../store/agents.js";
import type { KeyRow } from "../../store/keys.js";
import type { StoreReader } from "../../store/store.js";
import type { Call } from "../runtime/call.js";
import type { Draft, TurnCall } from "./draft.js";

export function keyOfTurn(call: Call, assignee: Assignee<Draft>, request: TurnCall): Key | null {
  const { key, prompt, options, env, raw } = request;
  const work = [prompt, options.schema, options.check];
  if (!("agent" in assignee)) return keyOfAgent(call, assignee.blueprint, request, work);
  return keyFor(call.runtime.store, call.caller, key, {
    named: { verb: "resume", target: assignee.agent.id, ...turnTerms(request) },
    defaults: { images: null },
    inVersion010: () => ({ request: ["resume", assignee.agent.id, work] }),
    // A path may have had several agents by the time that a step is replayed.
    step: ["resume", assignee.agent.path, work, env],
    extras: { raw: raw || undefined, images: imageIds(request) },
  });
}

export function keyOfAgent(call: Call, blueprint: Draft, turn: TurnCall, work: unknown[]): Key | null {
  const { source, request, settings } = blueprint;
  const { name, path, agent, model, effort, profile, persona, allowedTools, worktree = false } = request;
  // Stored steps hash exactly these flags, in this order. Any other setting is one of the `extras`.
  const inStep = { name, path, agent, model, effort, profile, persona, allowedTools };
  const task = ["start", worktree, work];
  // A server is compared by its recipe, which has no secrets, so a new token is no conflict.
  const servers = Object.entries(request.mcpServers ?? {}).map(([server, { recipe }]) => [server, recipe.template]);
  const values: Values = {
    ...settingsOf(blueprint),
    base: request.base ?? null,
    mcp_servers: Object.fromEntries(servers),
  };
  const isNamed = ({ flag }: Row): boolean => request[flag.name] !== undefined;
  const named = pickSettings(values, isNamed);
  const defaults = pickSettings(values, (row) => !isNamed(row));
  const extras = pickSettings(named, ({ flag }) => !(flag.name in inStep));
  const where = { target: source?.id, cwd: settings.cwd, worktree };
  return keyFor(call.runtime.store, call.caller, turn.key, {
    named: { verb: source ? "fork" : "start", ...turnTerms(turn), ...where, ...named },
    defaults: { ...defaults, images: null },
    inVersion010: (known) => {
      const first = firstSettings(call.runtime.store, known);
      return { request: [task, settings.cwd, source?.id, first.provider, first.model], settings: first };
    },
    step: [
      task,
      // A fork's cwd is its source's, and by the time of a replay that path may have an agent that works elsewhere.
      source ? { fork: source.path } : settings.cwd,
      [...Object.values(inStep), turn.env],
    ],
    extras: { ...extras, raw: turn.raw || undefined, images: imageIds(turn) },
  });
}

/** A key for the team's list of prompts, so that another list fails as a conflict before any check is run again. */
export function keyOfTeam(call: Call, given: string | null, verb: string, members: { prompt: string }[]): Key | null {
  if (given === null) return null;
  const prompts = members.map(({ prompt }) => prompt);
  const key = keyFor(call.runtime.store, call.caller, given, {
    named: { verb, list: prompts },
    inVersion010: () => ({ request: [verb, ...prompts] }),
    step: [],
  });
  lookUpKey(call.runtime.store, key);
  return key;
}

/** Secrets in `--env` are left out, since they don't change the request. Of a URL with a password, the rest counts. */
function turnTerms(request: TurnCall): Values {
  const { prompt, raw, env, options } = request;
  const open = Object.entries(env)
    .filter(([name, value]) => !isNamedSecret(name, value))
    .map(([name, value]) => [name, secretsWithin(value).reduce((text, secret) => text.replace(secret, ""), value)]);
  const { schema, check } = options;
  const images = imageIds(request);
  return { prompt, raw, schema, check, ...(images && { images }), env: Object.fromEntries(open) };
}

function imageIds({ images }: TurnCall): string[] | undefined {
  return images?.length ? images.map(({ id }) => id) : undefined;
}

/** The settings that must match, with lists sorted. The cwd and the MCP servers are compared in forms of their own. */
function settingsOf({ provider, settings }: Pick<AgentRow, "provider" | "settings">): Values {
  const mustMatch = pickSettings({ provider, ...settings }, ({ rules }) => rules.key === "match");
  const { cwd, mcp_servers, ...compared } = mustMatch;
  return Object.fromEntries(
    Object.entries(compared).map(([term, value]) => [term, Array.isArray(value) ? [...new Set(value)].sort() : value]),
  );
}

/** What the key's agent started with, as far as that is known: `agent mode` leaves no record of the mode before. */
function firstSettings({ agents, turns, events }: StoreReader, { turn_id, node_id }: KeyRow): Values {
  const agent = agents.find(turn_id === null ? node_id : turns.get(turn_id).agent_id);
  if (!agent) return {};
  const { permissions, ...fixed } = settingsOf(agent);
  return events.ofAgent(agent.id).some(({ type }) => type === "mode") ? fixed : { ...fixed, permissions };
}
