import type { Failure } from "../../contract/errors.js";
import { errorOf } from "../../contract/errors.js";
import { sumUsage, type Usage } from "../../contract/usage.js";
import type { BudgetRow } from "../../store/budgets.js";
import type { NodeRow } from "../../store/nodes.js";
import type { StoreReader } from "../../store/store.js";
import { limitFailure } from "../transaction/failures.js";
import { schedule, type Tx, type View } from "../transaction/tx.js";

/** The failure, if one of the budgets that the node spends from is used up. */
export function spentBudget({ store }: View, node: Pick<NodeRow, "budget_ids">): Failure | null {
  const budget = store.budgets.tightest(node.budget_ids);
  const spent = budget !== null && budget.spent_usd >= budget.limit_usd;
  return spent ? limitFailure("max_budget_usd", budget.limit_usd, budget.spent_usd) : null;
}

export function requireBudgetLeft(tx: Tx, node: NodeRow): void {
  const spent = spentBudget(tx, node);
  if (spent) throw errorOf(spent);
}

/** Puts a node that exists, and all below it, under a new budget, which is charged with what they have spent. */
export function imposeBudget(tx: Tx, budgetId: string, root: NodeRow): void {
  const { attempts, budgets, nodes, turns } = tx.store;
  budgets.spend([budgetId], turns.costOfTree(root.id));
  const below = nodes.ordinalsBelow(root.id);
  // Those at work can't wait for the backlog, or what they spend meanwhile would never be charged.
  const working = below.length === 0 ? [] : attempts.open().map(({ agent_id }) => nodes.get(agent_id));
  for (const node of [root, ...working.filter(({ ordinal }) => below.includes(ordinal))])
    joinBudget(tx, budgetId, node);
  schedule(tx, { do: "join_budget", budget_id: budgetId }, below);
}

export function joinBudget({ store }: Tx, budgetId: string, { id }: NodeRow): void {
  const node = store.nodes.get(id);
  if (!node.budget_ids.includes(budgetId)) store.nodes.update(node, { budget_ids: [...node.budget_ids, budgetId] });
}

/** The budget that the node was given itself, rather than one that came down from its parent. */
export function ownBudget({ nodes, budgets }: StoreReader, node: NodeRow): BudgetRow | null {
  const inherited = nodes.parentOf(node)?.budget_ids ?? [];
  return budgets.tightest(node.budget_ids.filter((id) => !inherited.includes(id)));
}

export function usageOfTree({ nodes, turns }: StoreReader, root: NodeRow): Usage {
  const all = [root, ...nodes.descendantsOf(root.id)].flatMap(({ id }) => turns.summariesOf(id));
  return sumUsage(all.map(({ usage }) => usage));
}

export function createBudget(tx: Tx, limit_usd: number): string {
  const id = tx.newId();
  tx.store.budgets.insert({ id, limit_usd, spent_usd: 0 });
  return id;
}
