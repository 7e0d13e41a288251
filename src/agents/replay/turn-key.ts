import type { Call } from "../call.js";
import type { Blueprint } from "../start/create-agent.js";
import type { TurnRequest } from "../start/request.js";
import type { Taker } from "../start/start.js";
import { type Key, keyFor } from "./keys.js";

/** Limits are no part of a request, so that a turn which met one can be tried again with more. */
export function keyOfTurn(call: Call, taker: Taker, { key, prompt, options, env }: TurnRequest): Key | null {
  const work = [prompt, options.schema, options.check];
  if ("blueprint" in taker) return keyOfAgent(call, taker.blueprint, key, work, env);
  // A path may have had several agents by the time that a step is replayed.
  return keyFor(call, key, ["resume", taker.agent.id, work], ["resume", taker.agent.path, work, env]);
}

/** A step counts by what was asked, not by what config made of it, and by all that gives two steps other roles. */
export function keyOfAgent(
  call: Call,
  { provider, settings, source, request }: Blueprint,
  key: string | null,
  work: unknown[],
  env: TurnRequest["env"],
): Key | null {
  const task = ["start", request.worktree ?? false, work];
  const { name, path, agent, model, effort, profile, persona, allowedTools } = request;
  const role = [name, path, agent, model, effort, profile, persona, allowedTools, env];
  // A fork's cwd is its source's, and by the time of a replay that path may have an agent that works elsewhere.
  const place = source ? { fork: source.path } : settings.cwd;
  return keyFor(call, key, [task, settings.cwd, source?.id, provider, settings.model], [task, place, role]);
}

/** It stands for the list, so that another list is a conflict. */
export function keyOfTeam(call: Call, key: string | null, verb: string, members: { prompt: string }[]): Key | null {
  return key === null ? null : keyFor(call, key, [verb, ...members.map(({ prompt }) => prompt)]);
}
