import type { AgentRow } from "../../store/agents.js";
import type { AgentStep } from "../../store/keys.js";
import type { RunRow } from "../../store/runs.js";
import type { StoreReader } from "../../store/store.js";
import type { TurnRow } from "../../store/turns.js";
import type { Caller } from "../rights/caller.js";

// A resumed run takes its steps again, but their agents are further on. The run is shown each agent as it was at
// that step, so that its command takes the same way as before.

/** The turn as the caller should see it: still blocked, if a resumed run has yet to repeat its answer. */
export function asReached(store: StoreReader, caller: Caller, turn: TurnRow): TurnRow {
  const answer = stepsOn(store, caller, turn.agent_id).ahead.find(
    (step) => step.turn_id === turn.id && step.input_id !== null,
  );
  if (!answer?.input_id) return turn;
  const blocked = store.inputs.get(answer.input_id).answer?.to ?? null;
  const undecided = { text: null, output: null, changes: null, error: null, ended_at: null } as const;
  return { ...turn, ...undecided, status: "blocked", blocked, native_status: "unknown", semantic_outcome: "unknown" };
}

/** The agent's newest turn, leaving out the turns of steps that a resumed run has yet to repeat. */
export function newestReached(store: StoreReader, caller: Caller, agentId: string): TurnRow | null {
  const { turns } = store;
  const { reached, ahead } = stepsOn(store, caller, agentId);
  const replaying = ahead.length > 0 && reached.length > 0;
  const turn = replaying ? turns.get(Math.max(...reached.map((step) => step.taken_by))) : turns.newestOf(agentId);
  return turn && asReached(store, caller, turn);
}

/** Whether a key's turn failed and should be redone. It is not if the calling run already went on from that failure. */
export function needsRecovery(store: StoreReader, caller: Caller, turn: TurnRow): boolean {
  if (!asReached(store, caller, turn).error) return false;
  return !stepsOn(store, caller, turn.agent_id).ahead.some((step) => step.taken_by > turn.id);
}

/**
 * Maps the newest agents of some paths to those that the paths meant at this point of a resumed run. Agents that it has
 * yet to reach again are left out. If none remains it gives `newest`, since a command may skip a step that is done.
 */
export function agentsAsReached(store: StoreReader, caller: Caller, newest: AgentRow[]): AgentRow[] {
  const { agents, keys, nodes } = store;
  const run = resumedRun(store, caller);
  if (!run) return newest;
  const meant = newest.flatMap((agent) => {
    const child = [agent, ...nodes.ancestorsOf(agent)].find(({ parent_id }) => parent_id === run.id);
    const execution = child ? keys.executionAt(run.id, child.id) : null;
    if (execution === null || (child !== agent && execution === run.execution)) return agent;
    return agents.find(keys.childReachedAt(run.id, run.execution, agent.path)) ?? [];
  });
  return meant.length > 0 ? meant : newest;
}

/** Whether the calling run started the agent in an earlier execution, and has yet to repeat that step. */
export function isAhead(store: StoreReader, caller: Caller, agent: AgentRow): boolean {
  const { reached, ahead } = stepsOn(store, caller, agent.id);
  return agent.parent_id === caller.node?.id && ahead.length > 0 && reached.length === 0;
}

export function resumedRun(store: StoreReader, caller: Caller): RunRow | null {
  const run = caller.node?.kind === "run" ? store.runs.get(caller.node.id) : null;
  return run && run.execution > 1 ? run : null;
}

function stepsOn(store: StoreReader, caller: Caller, agentId: string): Record<"reached" | "ahead", AgentStep[]> {
  const run = resumedRun(store, caller);
  const steps = run ? store.keys.stepsOn(run.id, agentId) : [];
  return {
    reached: steps.filter((step) => step.execution === run?.execution),
    ahead: steps.filter((step) => step.execution !== run?.execution),
  };
}
