import type { TeamRow } from "../../store/teams.js";
import { isSpent, spentBudget } from "../limits/budgets.js";
import { schedule, type Tx } from "../transaction/tx.js";
import { runBacklog } from "./backlog.js";
import { awaitedBy } from "./wait-graph.js";

/** Applies each team's rules. That is part of every transaction, so they apply with no caller left to watch. */
export function applyTeamRules(tx: Tx): void {
  const { teams, backlog } = tx.store;
  for (const team of teams.all()) {
    if (team.staged_after !== null) {
      if (team.lock !== null || backlog.has({ do: "withdraw", team_id: team.id })) continue;
      teams.update(team, { staged_after: null });
    }
    const unaffordable = failUnaffordable(tx, team);
    const failing = team.fail_fast && (unaffordable || teams.anyFailed(team));
    if (failing) schedule(tx, { do: "call_off" }, teams.membersThatAre(team, ["queued", "running"]));
    if (unaffordable || failing || !teams.anyUnfinished(team)) teams.remove(team.id);
    else teams.release(team, lentPlaces(tx, team));
    runBacklog(tx);
  }
}

/** Withdraws the staged turns of the team whose caller holds or held this lock. Those that it had before go on. */
export function abandonTeam(tx: Tx, { lock }: { lock: string }): void {
  const { teams } = tx.store;
  const team = teams.all().find((one) => one.lock === lock);
  tx.effects.push({ type: "RemoveLock", token: lock });
  if (!team) return;
  schedule(tx, { do: "withdraw", team_id: team.id }, teams.stagedMembers(team));
  teams.update(team, { lock: null });
}

/** One extra place for each member that waits for a held teammate, which would otherwise never start. */
function lentPlaces({ store }: Tx, team: TeamRow): number {
  if (team.concurrency === null) return 0;
  return store.teams.waiters(team).filter((id) => store.teams.holdsAny(team, awaitedBy(store, id))).length;
}

/** Fails the queued members of a team whose budget is spent, before they reach the model. Runners stop the others. */
function failUnaffordable(tx: Tx, team: TeamRow): boolean {
  const { budgets, nodes, teams } = tx.store;
  if (!isSpent(budgets.tightest(team.budget_ids))) return false;
  const waiting = teams.membersThatAre(team, ["queued"]);
  const first = waiting[0] === undefined ? null : nodes.withOrdinal(waiting[0]);
  const error = first && spentBudget(tx, first);
  if (error) schedule(tx, { do: "fail", error }, waiting);
  return error !== null;
}
