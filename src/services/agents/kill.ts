import { OrcrError } from "../../contract/errors.js";
import { isPattern } from "../../contract/path.js";
import { schedule } from "../../core/transaction/tx.js";
import type { AgentRow } from "../../store/agents.js";
import type { RunRow } from "../../store/runs.js";
import { drain } from "../runtime/backlog.js";
import type { Call } from "../runtime/call.js";
import { transition } from "../runtime/dispatch.js";
import { resolveTargets } from "../views/targets.js";
import { requireMayStop } from "../waits/processes-gone.js";

/** All that a kill has ended. Its processes are yet to go. */
interface Killed {
  agentIds: string[];
  runs: RunRow[];
}

/** Kills the targets, all or none, with what they own. */
export async function killTargets(call: Call, targets: string[]): Promise<Killed> {
  const { runtime } = call;
  const { agents, db, nodes, runs } = runtime.store;
  const chosen = db.snapshot(() => choose(call, targets));
  const [ids, ordinals] = [chosen.map(({ id }) => id), chosen.map(({ ordinal }) => ordinal)];
  const { job, below } = transition(runtime, (tx) => {
    schedule(tx, { do: "kill", why: "" }, ordinals);
    return { job: tx.job, below: nodes.liveBelow(ids) };
  });
  await drain(runtime, job);
  const reached = [...new Set([...ids, ...below])];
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
  for (const agent of chosen) requireMayStop(call, agent);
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
