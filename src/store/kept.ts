import type { Database } from "./database.js";
import { Table } from "./table.js";

/** A launch whose tools were left running, under `--keep-processes`. Its id is the launch token. */
export interface KeptRow {
  id: string;
  agent_id: string;
}

/** For a row of `kept`: its agent has ended, or no longer has `bypass`, under which its processes were started. */
export const KEPT_TOO_LONG = `NOT EXISTS (SELECT 1 FROM agents JOIN nodes USING (id)
  WHERE agents.id = kept.agent_id AND ended_at IS NULL AND settings ->> 'permissions' = 'bypass')`;

export class Kept extends Table<KeptRow> {
  constructor(db: Database) {
    super(db, { name: "kept" });
  }

  of(agentId: string): KeptRow[] {
    return this.where("agent_id = ?", agentId);
  }

  due(): KeptRow[] {
    return this.where(KEPT_TOO_LONG);
  }
}
