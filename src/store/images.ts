import type { Image } from "../contract/session.js";
import type { Database } from "./database.js";
import { Table } from "./table.js";

/** A picture that a prompt carries. Its id is its digest, so the members of a fan-out share one copy. */
export interface ImageRow {
  id: string;
  media_type: Image["mediaType"];
  base64: string;
}

export class Images extends Table<ImageRow> {
  constructor(db: Database) {
    super(db, { name: "images" });
  }
}
