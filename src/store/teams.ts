import type { TurnStatus } from "../contract/vocabulary.js";
import { IN_LIST } from "./clauses.js";
import type { Database } from "./database.js";
import { Table } from "./table.js";

/** Turns that were started together under common rules. The row is there while any of them is yet to stop. */
export interface TeamRow {
  id: number;
  /** How many of them may run or queue for a slot at once. */
  concurrency: number | null;
  fail_fast: boolean;
  /** The budgets that they all spend from. */
  budget_ids: string[];
}

export class Teams extends Table<TeamRow> {
  constructor(db: Database) {
    super(db, { name: "teams", json: ["budget_ids"], booleans: ["fail_fast"] });
  }

  all(): TeamRow[] {
    return this.where("1");
  }

  /** The ids of its turns that are queued or running. */
  unfinished({ id }: TeamRow, limit = -1): number[] {
    return this.db.column(
      "SELECT id FROM turns WHERE team_id = ? AND status IN ('queued', 'running') LIMIT ?",
      id,
      limit,
    );
  }

  statusesOf(turnIds: number[]): TurnStatus[] {
    return this.db.column(`SELECT status FROM turns WHERE id ${IN_LIST}`, JSON.stringify(turnIds));
  }

  anyFailed({ id }: TeamRow): boolean {
    const failed = "status IN ('blocked', 'failed', 'interrupted', 'killed', 'timed_out', 'lost')";
    return this.db.value(`SELECT 1 FROM turns WHERE team_id = ? AND ${failed} LIMIT 1`, id) !== null;
  }

  /** The agents of its running turns that are waiting for others. */
  waiters({ id }: TeamRow): string[] {
    const waiting = "agent_id IN (SELECT waiter_id FROM waits)";
    return this.db.column(`SELECT agent_id FROM turns WHERE team_id = ? AND status = 'running' AND ${waiting}`, id);
  }

  holdsAny({ id }: TeamRow, agentIds: string[]): boolean {
    const held = `team_id = ? AND status = 'queued' AND held = 1 AND agent_id ${IN_LIST}`;
    return this.db.value(`SELECT 1 FROM turns WHERE ${held} LIMIT 1`, id, JSON.stringify(agentIds)) !== null;
  }

  /** Lets its oldest held turns queue for a slot, as far as its concurrency and `extra` places allow. */
  release({ id, concurrency }: TeamRow, extra: number): void {
    const active = "SELECT count(*) FROM turns WHERE team_id = ? AND status IN ('queued', 'running') AND held = 0";
    const room = concurrency === null ? -1 : Math.max(concurrency + extra - (this.db.value(active, id) as number), 0);
    if (room === 0) return;
    const oldest = "SELECT id FROM turns WHERE team_id = ? AND status = 'queued' AND held = 1 ORDER BY id LIMIT ?";
    this.db.run(`UPDATE turns SET held = 0 WHERE id IN (${oldest})`, id, room);
  }
}
