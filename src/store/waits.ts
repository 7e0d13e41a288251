import { IN_LIST } from "./clauses.js";
import type { Database } from "./database.js";
import { Table } from "./table.js";

/** An agent or run waiting for another. The waiting process holds the lock that `id` names. */
export interface WaitRow {
  id: string;
  waiter_id: string;
  target_id: string;
  /** Whether the target's descendants are awaited too. */
  tree: boolean;
  /** It can end while the target works on, as a wait for a message does, so it is part of no deadlock. */
  for_mail: boolean;
  /** It was begun for an agent that had no open turn. The target's notices are held back until it ends. */
  between_turns: boolean;
}

export class Waits extends Table<WaitRow> {
  constructor(db: Database) {
    super(db, { name: "waits", booleans: ["tree", "for_mail", "between_turns"] });
  }

  of(waiterId: string): WaitRow[] {
    return this.where("waiter_id = ?", waiterId);
  }

  targetsOf(id: string): string[] {
    return this.db.column("SELECT target_id FROM waits WHERE id = ?", id);
  }

  /** Removes and returns this wait's rows for these targets. */
  take(id: string, targetIds: string[]): WaitRow[] {
    return this.select(
      `DELETE FROM waits WHERE id = ? AND target_id ${IN_LIST} RETURNING *`,
      id,
      JSON.stringify(targetIds),
    );
  }

  ids(): string[] {
    return this.db.column("SELECT DISTINCT id FROM waits");
  }
}
