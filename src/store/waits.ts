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

  /** One for each target of this wait. */
  rowsOf(id: string): WaitRow[] {
    return this.where("id = ?", id);
  }

  ids(): string[] {
    return this.db.column("SELECT DISTINCT id FROM waits");
  }
}
