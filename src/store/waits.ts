import type { Database } from "./database.js";
import { Table } from "./table.js";

/** An agent or run waiting for another. The waiting process holds the lock that `id` names. */
export interface WaitRow {
  id: string;
  waiter_id: string;
  target_id: string;
  /** Whether the target's descendants are awaited too. */
  tree: boolean;
  /** A message may end it while the target works on, so it is part of no deadlock. */
  for_mail: boolean;
}

export class Waits extends Table<WaitRow> {
  constructor(db: Database) {
    super(db, { name: "waits", booleans: ["tree", "for_mail"] });
  }

  of(waiterId: string): WaitRow[] {
    return this.where("waiter_id = ?", waiterId);
  }

  ids(): string[] {
    return this.db.column("SELECT DISTINCT id FROM waits");
  }
}
