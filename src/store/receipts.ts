import type { Database } from "./database.js";
import type { TurnRow } from "./turns.js";

/** Which report of a turn each caller has received. */
export class Receipts {
  constructor(private readonly db: Database) {}

  record(turn: TurnRow, reader: string): void {
    const sql = "REPLACE INTO receipts (turn_id, reader, report) SELECT id, ?, ? FROM turns WHERE id = ?";
    this.db.run(sql, reader, turn.reports, turn.id);
  }

  forget(reader: string): void {
    this.db.run("DELETE FROM receipts WHERE reader = ?", reader);
  }

  has(turn: TurnRow, reader: string): boolean {
    return (
      this.db.value("SELECT report FROM receipts WHERE turn_id = ? AND reader = ?", turn.id, reader) === turn.reports
    );
  }
}
