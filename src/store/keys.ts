import type { Database } from "./database.js";
import { Table } from "./table.js";

/** An idempotency key, and the turn or message that it stands for. */
export interface KeyRow {
  scope: string;
  key: string;
  /** A hash of what was asked. */
  request: string;
  turn_id: number | null;
  input_id: number | null;
}

export class Keys extends Table<KeyRow> {
  constructor(db: Database) {
    super(db, { name: "keys" });
  }

  lookUp(scope: string, key: string): KeyRow | null {
    return this.first("scope = ? AND key = ?", scope, key);
  }

  inScope(scope: string): KeyRow[] {
    return this.where("scope = ? ORDER BY turn_id", scope);
  }
}
