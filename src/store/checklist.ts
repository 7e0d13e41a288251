import type { WorkStatus } from "../contract/work.js";
import type { Database } from "./database.js";
import { Table } from "./table.js";
import type { TurnRow } from "./turns.js";

export interface WorkItemRow {
  id: number;
  scope: string;
  /** The run that it is deleted with. */
  run_id: string | null;
  title: string;
  note: string | null;
  /** What a caller last set. It counts while the item follows no turn. */
  set_status: WorkStatus;
  /** Read from the turns that it follows, so that no way for a turn to end can leave it behind. */
  status: WorkStatus;
  created_at: number;
}

type FollowedTurn = Pick<TurnRow, "id" | "number" | "status"> & { agent_id: string; path: string };

export class Checklist extends Table<WorkItemRow> {
  constructor(db: Database) {
    super(db, { name: "work_items", view: "checklist" });
  }

  inScope(scope: string): WorkItemRow[] {
    return this.where("scope = ? ORDER BY id", scope);
  }

  /** The items of this scope and of all below it. */
  within(scope: string): WorkItemRow[] {
    if (scope === "") return this.where("1 ORDER BY id");
    // "0" is the character after "/".
    return this.where("scope = ? OR (scope >= ? AND scope < ?) ORDER BY id", scope, `${scope}/`, `${scope}0`);
  }

  titled(scope: string, title: string): WorkItemRow | null {
    return this.first("scope = ? AND title = ?", scope, title);
  }

  countIn(scope: string): number {
    return this.db.value("SELECT count(*) FROM work_items WHERE scope = ?", scope) as number;
  }

  followedBy(itemId: number): FollowedTurn[] {
    const sql = `SELECT turns.id, number, status, agent_id, path FROM work_turns
      JOIN turns ON turns.id = turn_id JOIN nodes ON nodes.id = agent_id WHERE item_id = ? ORDER BY turn_id`;
    return this.db.all(sql, itemId);
  }

  /** A turn that is at work on the item, and is neither this turn nor of this team. */
  otherAtWork(itemId: number, turnId: number | null, teamId: number | null): { path: string } | null {
    const sql = `SELECT path FROM work_turns CROSS JOIN turns ON turns.id = turn_id CROSS JOIN nodes ON nodes.id = agent_id
      WHERE item_id = ? AND status IN ('queued', 'running') AND turn_id IS NOT ? AND (team_id = ?) IS NOT TRUE LIMIT 1`;
    return this.db.all<{ path: string }>(sql, itemId, turnId, teamId)[0] ?? null;
  }

  follow(itemId: number, turnId: number): void {
    this.db.run("REPLACE INTO work_turns (item_id, turn_id) VALUES (?, ?)", itemId, turnId);
  }

  unfollow(turnId: number): void {
    this.db.run("DELETE FROM work_turns WHERE turn_id = ?", turnId);
  }

  followNone(itemId: number): void {
    this.db.run("DELETE FROM work_turns WHERE item_id = ?", itemId);
  }
}
