import { IN_LIST } from "./clauses.js";
import type { Database } from "./database.js";
import { Table } from "./table.js";

export interface BudgetRow {
  id: string;
  limit_usd: number;
  spent_usd: number;
}

export class Budgets extends Table<BudgetRow> {
  constructor(db: Database) {
    super(db, { name: "budgets" });
  }

  spend(ids: string[], usd: number): void {
    for (const id of ids) this.db.run("UPDATE budgets SET spent_usd = spent_usd + ? WHERE id = ?", usd, id);
  }

  /** Deletes those that no node and no team spends from. It reads every node. */
  removeUnused(): void {
    this.db.run(`DELETE FROM budgets WHERE id NOT IN (SELECT value
      FROM (SELECT budget_ids FROM nodes WHERE budget_ids != '[]' UNION SELECT budget_ids FROM teams), json_each(budget_ids))`);
  }

  /** The one with the least left. */
  tightest(ids: string[]): BudgetRow | null {
    if (ids.length === 0) return null;
    return this.first(`id ${IN_LIST} ORDER BY limit_usd - spent_usd`, JSON.stringify(ids));
  }
}
