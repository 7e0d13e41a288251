import { OrcrError } from "../../contract/errors.js";
import { isPattern } from "../../contract/path.js";
import { requireMayStop } from "../../core/rights/rights.js";
import type { AgentRow } from "../../store/agents.js";
import type { RunRow } from "../../store/runs.js";
import type { Call } from "../runtime/call.js";
import { dispatchWhole } from "../runtime/slices.js";
import { resolveTargets } from "../views/targets.js";

/** All that a kill has ended. Its processes are yet to go. */
interface Killed {
  agentIds: string[];
  runs: RunRow[];
}

/** Kills the targets, all or none, with what they own. */
export async function killTargets(call: Call, targets: string[]): Promise<Killed> {
  const { runtime } = call;
  const { agents, db, runs } = runtime.store;
  const chosen = db.snapshot(() => choose(call, targets));
  const below = await dispatchWhole(runtime, { type: "TaskRequested", task: { do: "kill", why: "" }, nodes: chosen });
  const reached = [...new Set([...chosen.map(({ id }) => id), ...below])];
  return {
    agentIds: reached.filter((id) => agents.find(id)?.exit_reason === "killed"),
    runs: reached.flatMap((id) => runs.find(id) ?? []).filter((run) => run.ended_at !== null),
  };
}

function choose(call: Call, targets: string[]): AgentRow[] {
  const outright = targets.filter((target) => !isPattern(target));
  const ended = resolveTargets(call, outright).find((agent) => !isKillable(agent));
  if (ended) throw alreadyEnded(ended);
  const chosen = resolveTargets(call, targets).filter(isKillable);
  for (const agent of chosen) requireMayStop(call.runtime.store, call.caller, agent);
  return chosen;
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
