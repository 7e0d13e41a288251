import type { TeamRow } from "../../store/teams.js";
import type { TurnRow } from "../../store/turns.js";
import type { Tx } from "../tx.js";
import { awaitedBy } from "../waits/wait-graph.js";
import { spentBudget } from "./budgets.js";
import { interruptTurn } from "./interrupt-turn.js";
import { endAgent, settleTurn } from "./settle.js";

/** Applies each team's rules. That is part of every transition, so they hold with no caller left to watch. */
export function steerTeams(tx: Tx): void {
  const { teams, turns } = tx.store;
  for (const team of teams.all()) {
    failUnaffordable(tx, team);
    const failing = team.fail_fast && teams.anyFailed(team);
    if (failing) for (const id of teams.unfinished(team)) callOff(tx, turns.get(id));
    if (failing || teams.unfinished(team, 1).length === 0) teams.remove(team.id);
    else teams.release(team, lentPlaces(tx, team));
  }
}

/** Interrupts a turn. An agent that never began has nothing to go on from, so it also gives up its path. */
export function callOff(tx: Tx, turn: TurnRow): void {
  interruptTurn(tx, turn);
  const agent = tx.store.agents.get(turn.agent_id);
  if (agent.status === "idle" && agent.session_id === null) endAgent(tx, agent, "reaped");
}

/** A member that waits for one that the team holds back would otherwise keep it held for ever. */
function lentPlaces({ store }: Tx, team: TeamRow): number {
  if (team.concurrency === null) return 0;
  return store.teams.waiters(team).filter((id) => store.teams.holdsAny(team, awaitedBy(store, id))).length;
}

/** Those that run are stopped by their runners. Those that wait must not get as far as a request to the model. */
function failUnaffordable(tx: Tx, team: TeamRow): void {
  const { teams, turns } = tx.store;
  const error = spentBudget(tx, team);
  if (!error) return;
  for (const id of teams.unfinished(team)) {
    const turn = turns.get(id);
    if (turn.status === "queued") settleTurn(tx, turn, { status: "failed", error });
  }
}
