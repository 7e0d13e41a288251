import type { Database } from "./database.js";
import type { NodeRow } from "./nodes.js";
import { Table } from "./table.js";

/** A deleted node whose data directory is still to be deleted. */
export type TrashRow = Pick<NodeRow, "id" | "path">;

export class Trash extends Table<TrashRow> {
  constructor(db: Database) {
    super(db, { name: "trash" });
  }

  all(): TrashRow[] {
    return this.where("1");
  }
}
