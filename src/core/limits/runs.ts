import type { RunLimits } from "../../contract/run.js";
import type { RunRow } from "../../store/runs.js";
import type { StoreReader } from "../../store/store.js";
import type { Tx } from "../transaction/tx.js";
import { createBudget, imposeBudget } from "./budgets.js";

export function limitsOf({ budgets }: StoreReader, { timeout_ms, max_agents, budget_id }: RunRow): RunLimits {
  return { timeout_ms, max_agents, max_budget_usd: budget_id === null ? null : budgets.get(budget_id).limit_usd };
}

/** A limit that is null stays as it was. */
export function setLimits(tx: Tx, run: RunRow, { timeout_ms, max_agents, max_budget_usd }: RunLimits): void {
  const { runs, budgets } = tx.store;
  runs.update(run, { timeout_ms: timeout_ms ?? run.timeout_ms, max_agents: max_agents ?? run.max_agents });
  if (max_budget_usd === null) return;
  if (run.budget_id === null) addBudget(tx, run, max_budget_usd);
  else budgets.update(budgets.get(run.budget_id), { limit_usd: max_budget_usd });
}

function addBudget(tx: Tx, run: RunRow, limitUsd: number): void {
  const budget_id = createBudget(tx, limitUsd);
  tx.store.runs.update(run, { budget_id });
  imposeBudget(tx, budget_id, run);
}
