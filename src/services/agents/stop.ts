import type { Agent } from "../../contract/agent.js";
import type { Report } from "../../contract/envelope.js";
import { OrcrError } from "../../contract/errors.js";
import { isPattern } from "../../contract/path.js";
import type { Turn } from "../../contract/turn.js";
import { requireMayStop } from "../../core/rights/rights.js";
import { requireCapability } from "../../core/rights/support.js";
import { currentAgentView, turnView } from "../../core/views/agents.js";
import type { AgentRow } from "../../store/agents.js";
import { untilAtRest } from "../runs/workflows.js";
import type { Call } from "../runtime/call.js";
import { dispatch } from "../runtime/dispatch.js";
import { dispatchWhole } from "../runtime/slices.js";
import { resolveTargets } from "../targets/agents.js";
import { processesGone } from "../waits/processes-gone.js";
import { acknowledge, cutShort } from "../waits/report.js";
import { STOP_WAIT_MS, until } from "../waits/until.js";
import { beginWait } from "../waits/watch.js";
import { leaveWorktrees } from "../worktrees/use.js";

/** Kills the targets, all or none, with what they own. Gives the killed agents once their processes are gone. */
export async function killAgents(call: Call, targets: string[]): Promise<Agent[]> {
  const { runtime } = call;
  const { agents, db, runs } = runtime.store;
  const chosen = db.snapshot(() => choose(call, targets));
  const below = await dispatchWhole(runtime, { type: "TaskRequested", task: { do: "kill", why: "" }, nodes: chosen });
  const reached = [...new Set([...chosen.map(({ id }) => id), ...below])];
  const killed = agents.killedAmong(reached);
  const stoppedRuns = below.flatMap((id) => runs.find(id) ?? []).filter((run) => run.ended_at !== null);
  await processesGone(runtime, killed);
  await untilAtRest(call, stoppedRuns);
  await leaveWorktrees(runtime, killed);
  return db.snapshot(() => killed.map((id) => currentAgentView(runtime, id)));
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

/** Ends the agent's open turn, and waits until its tools are gone. */
export async function interruptAgent(call: Call, agent: AgentRow): Promise<Report<Turn>> {
  const { runtime } = call;
  requireMayStop(runtime.store, call.caller, agent);
  requireCapability(runtime, agent, "interrupt", "interrupting");
  const open = runtime.store.turns.openOf(agent.id);
  if (!open) {
    throw new OrcrError("invalid_state", `${agent.path} has no turn to interrupt: it is ${agent.status}.`, {
      hint: `Its last turn is in: orcr agent wait /${agent.path}`,
      details: { status: agent.status },
    });
  }
  beginWait(call, [agent.id], { endsByItself: true });
  dispatch(runtime, { type: "InterruptRequested", turnId: open.id });
  const hasEnded = (): boolean => runtime.store.turns.get(open.id).ended_at !== null;
  const end = await until(runtime, hasEnded, { waitMs: STOP_WAIT_MS });
  await processesGone(runtime, [agent.id]);
  const turn = runtime.store.turns.get(open.id);
  acknowledge(call, [turn]);
  if (!runtime.store.turns.openOf(agent.id) && runtime.store.inputs.unread(agent.id).length > 0)
    call.warn(`${agent.path} keeps the mail that this turn had yet to read, and stays until another turn takes it.`);
  return { result: turnView(call, turn), error: cutShort(call, end, STOP_WAIT_MS, `orcr agent wait /${agent.path}`) };
}
