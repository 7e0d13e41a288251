import { OrcrError } from "../../contract/errors.js";
import { isPattern } from "../../contract/path.js";
import type { AgentRow } from "../../store/agents.js";
import type { RunRow } from "../../store/runs.js";
import type { Call } from "../call.js";
import { resolveTargets } from "../targets.js";
import { transition } from "../transition.js";
import { killAgent } from "./settle.js";
import { requireMayStop } from "./stop.js";

/** All that a kill has ended. Its processes are yet to go. */
interface Killed {
  agentIds: string[];
  runs: RunRow[];
}

/** Kills the targets, all or none, with what they own. */
export function killTargets(call: Call, targets: string[]): Killed {
  return transition(call.runtime, (tx) => {
    const { agents, nodes, runs } = tx.store;
    const outright = targets.filter((target) => !isPattern(target));
    const ended = resolveTargets(call, outright).find((agent) => !isKillable(agent));
    if (ended) throw alreadyEnded(ended);
    const chosen = resolveTargets(call, targets).filter(isKillable);
    const below = chosen.flatMap((agent) => nodes.descendantsOf(agent.id)).filter((node) => node.ended_at === null);
    for (const agent of chosen) requireMayStop(call, agent);
    // Parents first, since one that was kept only for its child would end well with it. A child may go with its parent.
    for (const { id } of chosen.toSorted((a, b) => a.depth - b.depth))
      if (agents.get(id).ended_at === null) killAgent(tx, agents.get(id));
    const ids = [...new Set([...chosen, ...below].map(({ id }) => id))];
    return {
      agentIds: ids.filter((id) => agents.find(id)?.exit_reason === "killed"),
      runs: ids.flatMap((id) => runs.find(id) ?? []).filter((run) => run.ended_at !== null),
    };
  });
}

function isKillable(agent: AgentRow): boolean {
  return agent.ended_at === null || agent.exit_reason === "killed";
}

function alreadyEnded({ path, status, exit_reason }: AgentRow): OrcrError {
  return new OrcrError("invalid_state", `${path} has already ended (${exit_reason ?? status}).`, {
    hint: `Nothing of it is running. To delete its records: orcr agent rm /${path}`,
    details: { status, exit_reason },
  });
}
