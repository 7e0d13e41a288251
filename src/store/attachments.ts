import type { Database } from "./database.js";
import { Table } from "./table.js";

/** A running `agent attach`. Its id names its lock, and is the launch token of what it shows. */
export interface AttachmentRow {
  id: string;
  agent_id: string;
  /** Whether it has the agent's session open itself, so that no turn may start. */
  exclusive: boolean;
}

export class Attachments extends Table<AttachmentRow> {
  constructor(db: Database) {
    super(db, { name: "attachments", booleans: ["exclusive"] });
  }

  all(): AttachmentRow[] {
    return this.where("1");
  }

  /** Oldest first. There are several only while the newest is taking over. */
  of(agentId: string): AttachmentRow[] {
    return this.where("agent_id = ? ORDER BY rowid", agentId);
  }

  /** Whether a person has the agent's session open. */
  anyExclusive(agentId: string): boolean {
    return this.first("agent_id = ? AND exclusive", agentId) !== null;
  }
}
