import type { Usage } from "../contract/usage.js";
import type { Database } from "./database.js";
import { Table } from "./table.js";

/** What one attempt used of one model. It refers to no other table, so it outlasts its agent. */
export interface LedgerRow extends Usage {
  attempt_id: string;
  /** Never used again, even after the turn is deleted. */
  turn_id: number;
  /** When the attempt's prompt reached the provider. */
  at: number;
  path: string;
  provider: string;
  model: string | null;
}

export class Ledger extends Table<LedgerRow> {
  constructor(db: Database) {
    super(db, { name: "ledger" });
  }

  ofAttempt(attemptId: string): LedgerRow[] {
    return this.where("attempt_id = ?", attemptId);
  }

  /** Oldest first. `until` is not included. */
  between(since: number, until: number): LedgerRow[] {
    return this.where("at >= ? AND at < ? ORDER BY at", since, until);
  }

  /** Replaces the attempt's rows. */
  save(attemptId: string, rows: LedgerRow[]): void {
    this.db.run("DELETE FROM ledger WHERE attempt_id = ?", attemptId);
    for (const row of rows) this.insert(row);
  }

  /** Deletes up to `limit` of the rows from before that time. */
  expire(before: number, limit: number): void {
    this.db.run("DELETE FROM ledger WHERE rowid IN (SELECT rowid FROM ledger WHERE at < ? LIMIT ?)", before, limit);
  }
}
