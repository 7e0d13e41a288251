import type { Failure } from "../contract/errors.js";
import { OrcrError } from "../contract/errors.js";
import type { NodeRow } from "../store/nodes.js";
import { limitFailure } from "./failures.js";
import type { Tx } from "./tx.js";

/** The failure, if one of the budgets that the node spends from is used up. */
export function spentBudget({ store }: Tx, node: Pick<NodeRow, "budget_ids">): Failure | null {
  const budget = store.budgets.tightest(node.budget_ids);
  const spent = budget !== null && budget.spent_usd >= budget.limit_usd;
  return spent ? limitFailure("max_budget_usd", budget.limit_usd, budget.spent_usd) : null;
}

export function requireBudgetLeft(tx: Tx, node: NodeRow): void {
  const spent = spentBudget(tx, node);
  if (spent) throw new OrcrError(spent.code, spent.message, spent);
}
