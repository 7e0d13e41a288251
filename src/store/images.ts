import type { Image } from "../contract/session.js";
import type { Database } from "./database.js";

/** Its id is its digest, so the members of a fan-out share one copy. */
export type StoredImage = Image & { id: string };

/** The pictures of open turns. Each is deleted once no turn has it. */
export class Images {
  constructor(private readonly db: Database) {}

  add(turnId: number, images: StoredImage[]): void {
    for (const { id, mediaType, base64 } of images) {
      if (this.db.value("SELECT 1 FROM images WHERE id = ?", id) === null)
        this.db.run("INSERT INTO images VALUES (?, ?, ?)", id, mediaType, base64);
      this.db.run("INSERT INTO turn_images VALUES (?, ?)", turnId, id);
    }
  }

  ofTurn(turnId: number): Image[] {
    return this.db.all(
      `SELECT media_type AS mediaType, base64 FROM turn_images CROSS JOIN images ON id = image_id
      WHERE turn_id = ? ORDER BY turn_images.rowid`,
      turnId,
    );
  }

  release(turnId: number): void {
    this.db.run("DELETE FROM turn_images WHERE turn_id = ?", turnId);
  }
}
