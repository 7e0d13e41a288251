import type { StoreReader } from "../../store/store.js";
import { NO_TEAM } from "../../store/teams.js";
import type { TurnRow } from "../../store/turns.js";
import { type Key, lookUpKey, recordKey } from "../keys/keys.js";
import { imposeBudget } from "../limits/budgets.js";
import type { Caller } from "../rights/caller.js";
import type { Tx } from "../transaction/tx.js";
import { takeWorkItem } from "./checklist.js";
import { type Order, placeOrder, type Started } from "./start.js";
import { addWaits, type Wait } from "./waits.js";

// A team's turns are staged some at a time: they can't start, and their new agents are not shown. The last transaction
// makes the team whole. If the caller is refused, signalled or killed before that, the staged turns are withdrawn.

/** Storing this many characters of a prompt takes one unit of `tx.room`. */
const CHARS_PER_UNIT = 2 ** 13;

export interface TeamPlan {
  caller: Caller;
  orders: Order[];
  /** It stands for the whole list. */
  key: Key | null;
  /** The id of the budget that the members share. It is also the team's name. */
  name: string;
  limitUsd: number | null;
  concurrency: number | null;
  failFast: boolean;
  workItem: number | null;
  wait: Wait | null;
  /** The caller holds this lock until the team is whole. */
  lock: string;
}

/** What earlier transactions have staged. */
export interface Staged {
  teamId: number;
  /** Whether this call made the budget, so that it has yet to be charged with what earlier tries spent. */
  newBudget: boolean;
  count: number;
  /** The first member's turn, which `agent rm` may delete meanwhile if a key found it ended. */
  firstId?: number;
}

/** Stages the next members. It stages none while another call is staging a team of that name. */
export function stageTeam(
  tx: Tx,
  { plan, before }: { plan: TeamPlan; before: Staged | null },
): { staged: Staged | null; started: Started[]; more: boolean } {
  const started: Started[] = [];
  if (!before && isBeingStaged(tx.store, plan.name)) return { staged: null, started, more: false };
  const staged = { ...(before ?? openTeam(tx, plan)) };
  for (let order = plan.orders[staged.count]; order && tx.room > 0; order = plan.orders[++staged.count]) {
    tx.room -= 1 + Math.floor(order.request.prompt.length / CHARS_PER_UNIT);
    const member = placeOrder(tx, plan.caller, order);
    enlist(tx, plan, staged, member);
    staged.firstId ??= member.turn.id;
    started.push(member);
  }
  const more = staged.count < plan.orders.length;
  if (!more) makeWhole(tx, plan, staged.teamId, tx.store.turns.get(staged.firstId as number));
  return { staged, started, more };
}

export function isBeingStaged({ teams }: StoreReader, name: string): boolean {
  return (teams.named(name)?.staged_after ?? null) !== null;
}

function openTeam(tx: Tx, { key, name, limitUsd, workItem, lock }: TeamPlan): Staged {
  const { budgets, teams, turns } = tx.store;
  const list = key?.request ?? null;
  // A key is forgotten when its agents are deleted. Its budget stays, unless the key is now used for another list.
  if (key && !lookUpKey(tx.store, key) && (budgets.find(name)?.list ?? list) !== list) budgets.remove(name);
  const newBudget = limitUsd !== null && !budgets.find(name);
  if (newBudget) budgets.insert({ id: name, limit_usd: limitUsd, spent_usd: 0, list });
  const team = teams.named(name) ?? teams.get(teams.insert({ name, fail_fast: false, budget_ids: [name] }));
  teams.update(team, { lock, staged_after: turns.lastId() });
  if (workItem !== null) takeWorkItem(tx, workItem, { teamId: team.id });
  return { teamId: team.id, newBudget, count: 0 };
}

function enlist(
  tx: Tx,
  { name, limitUsd, workItem, wait }: TeamPlan,
  { teamId, newBudget }: Staged,
  { turn, replayed }: Started,
): void {
  const { checklist, nodes, turns } = tx.store;
  const team_id = turn.status === "queued" || turn.status === "running" ? teamId : NO_TEAM;
  turns.update(turn, { team_id, held: turn.held || !replayed, superseded: false });
  if (workItem !== null) checklist.follow(workItem, turn.id);
  // A budget that is first named on a later try also covers the turns that the earlier ones started.
  const node = nodes.get(turn.agent_id);
  if (limitUsd !== null && (newBudget || !node.budget_ids.includes(name))) imposeBudget(tx, name, node);
  addWaits(tx, { wait, targetIds: [turn.agent_id] });
}

function makeWhole(
  tx: Tx,
  { key, name, limitUsd, concurrency, failFast }: TeamPlan,
  teamId: number,
  first: TurnRow,
): void {
  const { budgets, nodes, teams } = tx.store;
  // Linked to the first turn, the key is deleted with it. In a run the link would show as an extra step, so it has none.
  recordKey(tx, key, key?.runId ? {} : { turn_id: first.id });
  if (limitUsd === null) budgets.remove(name);
  else budgets.update(budgets.get(name), { limit_usd: limitUsd });
  const above = nodes.parentOf(nodes.get(first.agent_id))?.budget_ids ?? [];
  const whole = { staged_after: null, lock: null };
  teams.update(teams.get(teamId), { ...whole, concurrency, fail_fast: failFast, budget_ids: [...above, name] });
}
