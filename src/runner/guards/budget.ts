import { limitFailure } from "../../agents/failures.js";
import type { Guard } from "./guard.js";

/** It looks after every event, since other agents spend from the same budgets. */
export const budgetGuard: Guard = (tx, { agent }) => {
  const budget = tx.store.budgets.tightest(agent.budget_ids);
  const spent = budget !== null && budget.spent_usd >= budget.limit_usd;
  return spent ? limitFailure("max_budget_usd", budget.limit_usd, budget.spent_usd) : null;
};
