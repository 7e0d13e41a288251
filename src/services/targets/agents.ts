import { clip } from "../../contract/clip.js";
import { errorOf, OrcrError } from "../../contract/errors.js";
import { absolutePath, checkPattern, isPattern, isWithin, MAIN, nameOf, UNMANAGED } from "../../contract/path.js";
import { compilePattern, type PathFilter } from "../../contract/pattern.js";
import { suggest } from "../../contract/suggest.js";
import { agentsAsReached, newestReached } from "../../core/keys/replay.js";
import { runAbove } from "../../core/rights/lineage.js";
import { confined } from "../../core/rights/rights.js";
import type { AgentRow } from "../../store/agents.js";
import type { NodeRow } from "../../store/nodes.js";
import type { Asker, Call } from "../runtime/call.js";
import type { Unmanaged } from "./unmanaged.js";

export const ID_PREFIX = /^[0-9a-f]{8}[0-9a-f-]{0,28}$/i;

/** The agents that the targets name, each once, in the order given. Every target must match. */
export function resolveTargets(call: Asker, targets: string[], { current = false } = {}): AgentRow[] {
  const agents = targets.flatMap((target) => {
    if (isUnmanaged(call, target)) {
      const message = `orcr didn't start the agents under ${UNMANAGED}/, so it only looks at them.`;
      throw new OrcrError("not_permitted", message, {
        hint: "They take `orcr agent ls`, `inspect`, `logs` and `attach`.",
      });
    }
    const matches = matchTarget(call, target, { current });
    if (matches.length === 0) throw notFound(call, target);
    return matches;
  });
  return [...new Map(agents.map((agent) => [agent.id, agent])).values()];
}

export function resolveTarget(call: Asker, target: string): AgentRow {
  const [agent, ...others] = resolveTargets(call, [target]);
  if (agent && others.length === 0) return agent;
  throw ambiguous(target, [agent as AgentRow, ...others]);
}

/** For the verbs that only look, and so take an unmanaged agent too. */
export async function resolveVisible(call: Call, target: string): Promise<AgentRow | Unmanaged> {
  const named = isUnmanaged(call, target);
  const unknownId = ID_PREFIX.test(target) && matchTarget(call, target).length === 0;
  const maySearchHosts = !call.runtime.sandboxed && !confined(call.caller);
  if (!named && !(unknownId && maySearchHosts)) return resolveTarget(call, target);
  const { findUnmanaged } = await import("./unmanaged.js");
  const { unmanaged, error } = await findUnmanaged(call, named ? target : undefined);
  const matches = unmanaged.filter(({ view }) => named || view.id.startsWith(target.toLowerCase()));
  const views = matches.map(({ view }) => view);
  if (views.length > 1) throw ambiguous(target, views);
  if (matches[0]) return matches[0];
  throw error ? errorOf(error) : notFound(call, target);
}

/** The number of the newest turn that the caller may know of, or 0. It refuses a `--turn` beyond that. */
export function newestNumber({ runtime, caller }: Asker, agent: AgentRow, asked: number | undefined): number {
  const newest = newestReached(runtime.store, caller, agent.id)?.number ?? 0;
  if (asked === undefined || asked <= newest) return newest;
  throw new OrcrError("not_found", `${agent.path} has no turn ${asked}.`, {
    hint: newest === 0 ? "It has had no turn." : `Its newest is ${newest}.`,
  });
}

export function namesMain(target: string): boolean {
  return target === MAIN || target === `/${MAIN}`;
}

/** From every scope, `main` is the nearest run above the caller, and `/main` the root caller, who is null. */
export function resolveMain({ runtime, caller }: Asker, target: string): NodeRow | null {
  return target === MAIN ? runAbove(runtime.store, caller.node) : null;
}

export function isUnmanaged({ caller }: Asker, target: string): boolean {
  return isWithin(absolutePath(target, caller), UNMANAGED);
}

export function turnsUnknown({ path }: { path: string }): OrcrError {
  return new OrcrError("unsupported", `orcr didn't start ${path}, so it can't tell when its turns end.`, {
    hint: `Read its latest messages with \`orcr agent logs /${path} --tail 5\`.`,
  });
}

/**
 * What a path, id, id prefix or pattern matches, oldest first. With `live`, a pattern skips ended agents, and with
 * `current`, the members of a list that a shorter one has replaced.
 */
export function matchTarget(call: Asker, target: string, { live = false, current = false } = {}): AgentRow[] {
  const { runtime, caller } = call;
  const { agents, turns } = runtime.store;
  const path = absolutePath(target, caller);
  if (isPattern(target)) {
    const pattern = compilePattern(path);
    const newest = agents
      .paths(pattern, { live })
      .filter(pattern.matches)
      .flatMap((match) => agents.at(match) ?? [])
      .filter((agent) => agent.id !== caller.node?.id);
    return agentsAsReached(runtime.store, caller, newest)
      .filter((agent) => !(current && turns.newestOf(agent.id)?.superseded))
      .sort((a, b) => a.ordinal - b.ordinal);
  }
  const named = agents.at(path);
  if (named) return agentsAsReached(runtime.store, caller, [named]);
  if (!ID_PREFIX.test(target)) {
    checkPattern(path);
    return [];
  }
  const identified = agents.withIdPrefix(target.toLowerCase());
  if (identified.length > 1) throw ambiguous(target, identified);
  return identified;
}

/** Tests nodes that may not exist yet against a target. */
export function targetMatcher(call: Asker, target: string): (node: { id: string | null; path: string }) => boolean {
  const path = absolutePath(target, call.caller);
  if (isPattern(target)) {
    const { matches } = compilePattern(path);
    return (node) => node.id !== call.caller.node?.id && matches(node.path);
  }
  const [agent] = matchTarget(call, target);
  return (node) => node.path === path || node.id === agent?.id;
}

/** What is true of the paths that a target matches. */
export function targetFilter(call: Asker, target: string): PathFilter {
  const path = absolutePath(target, call.caller);
  if (isPattern(target)) return compilePattern(path);
  const prefix = matchTarget(call, target)[0]?.path ?? path;
  return { prefix, name: nameOf(prefix) };
}

function notFound(call: Asker, target: string): OrcrError {
  const { runtime, caller } = call;
  const flag = isUnmanaged(call, target) ? "--unmanaged" : "--all";
  const path = absolutePath(target, caller);
  const live = runtime.store.agents.paths({ prefix: "" }, { live: true });
  const near = live.find((other) => other.endsWith(`/${target}`) || other === target) ?? suggest(path, live);
  return new OrcrError("not_found", `No agent matches "${clip(target, 200)}".`, {
    hint: `${near ? `Did you mean /${near}? ` : ""}\`orcr agent ls ${flag}\` lists every agent.`,
    details: { target, path },
  });
}

function ambiguous(target: string, agents: { id: string; path: string }[]): OrcrError {
  return new OrcrError("ambiguous", `"${target}" matches several agents, and this verb takes one.`, {
    hint: `Name one by its path or id, such as /${agents[0]?.path}.`,
    details: { candidates: agents.slice(0, 20).map(({ id, path }) => ({ id, path })) },
  });
}
