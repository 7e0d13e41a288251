import { IN_LIST } from "./clauses.js";
import type { Database } from "./database.js";
import { Table } from "./table.js";

export interface BudgetRow {
  id: string;
  limit_usd: number;
  spent_usd: number;
  /** For a keyed team's budget: a hash of the team's list. */
  list: string | null;
}

export class Budgets extends Table<BudgetRow> {
  constructor(db: Database) {
    super(db, { name: "budgets" });
  }

  spend(ids: string[], usd: number): void {
    for (const id of ids) this.db.run("UPDATE budgets SET spent_usd = spent_usd + ? WHERE id = ?", usd, id);
  }

  ids(): string[] {
    return this.db.column("SELECT id FROM budgets");
  }

  /** The ids of the budgets that a team, or a node after this ordinal, spends from. */
  inUse(afterOrdinal = 0): string[] {
    const lists =
      "SELECT budget_ids FROM nodes WHERE ordinal > ? AND budget_ids != '[]' UNION SELECT budget_ids FROM teams";
    return this.db.column(`SELECT value FROM (${lists}), json_each(budget_ids)`, afterOrdinal);
  }

  /** The budget with the least left. */
  tightest(ids: string[]): BudgetRow | null {
    if (ids.length === 0) return null;
    return this.first(`id ${IN_LIST} ORDER BY limit_usd - spent_usd`, JSON.stringify(ids));
  }
}
