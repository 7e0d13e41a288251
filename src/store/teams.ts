import type { TurnStatus } from "../contract/vocabulary.js";
import { BACKLOGGED } from "./backlog.js";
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
  /** The same for each call with the same key, so that the latest call's rules govern the turns that it joins. */
  name: string | null;
  /** Set until the team is whole. Its turns with a higher id are staged: they don't start, and may yet be withdrawn. */
  staged_after: number | null;
  /** Held by the caller that is staging them. Null once it has finished or given up. */
  lock: string | null;
}

/** The `team_id` of a member's turn that no longer counts for its team. */
export const NO_TEAM = 0;
/** How many of a team's turns queue for a slot at most. The rest are held, so that no query has to pass them all. */
const QUEUED_AT_ONCE = 500;

/** A condition that leaves out an agent which was made for a team that is not whole yet. */
export function isShown(agentId: string): string {
  return `(NOT EXISTS (SELECT 1 FROM teams WHERE staged_after IS NOT NULL) OR NOT EXISTS (
    SELECT 1 FROM turns CROSS JOIN teams ON teams.id = team_id
    WHERE agent_id = ${agentId} AND number = 1 AND turns.id > staged_after))`;
}

const MEMBERS = "SELECT ordinal FROM turns CROSS JOIN nodes ON nodes.id = agent_id WHERE team_id = ?";

export class Teams extends Table<TeamRow> {
  constructor(db: Database) {
    super(db, { name: "teams", json: ["budget_ids"], booleans: ["fail_fast"] });
  }

  all(): TeamRow[] {
    return this.where("1");
  }

  named(name: string): TeamRow | null {
    return this.first("name = ?", name);
  }

  /** Those of the callers that are staging a team. */
  locks(): string[] {
    return this.db.column("SELECT lock FROM teams WHERE lock IS NOT NULL");
  }

  anyUnfinished({ id }: TeamRow): boolean {
    return (
      this.db.value("SELECT 1 FROM turns WHERE team_id = ? AND status IN ('queued', 'running') LIMIT 1", id) !== null
    );
  }

  /** The ordinals of its agents whose turn has one of these statuses, except those that the backlog will deal with. */
  membersThatAre({ id }: TeamRow, statuses: TurnStatus[]): number[] {
    return this.db.column(`${MEMBERS} AND status ${IN_LIST} AND NOT ${BACKLOGGED}`, id, JSON.stringify(statuses));
  }

  /** The ordinals of the agents that have a staged turn. */
  stagedMembers({ id, staged_after }: TeamRow): number[] {
    return this.db.column(`${MEMBERS} AND turns.id > ?`, id, staged_after);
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
    const count = (statuses: string): number =>
      this.db.value(
        `SELECT count(*) FROM turns WHERE team_id = ? AND status IN (${statuses}) AND held = 0`,
        id,
      ) as number;
    const places = concurrency === null ? QUEUED_AT_ONCE : concurrency + extra - count("'queued', 'running'");
    const room = Math.min(places, QUEUED_AT_ONCE - count("'queued'"));
    if (room <= 0) return;
    const oldest = "SELECT id FROM turns WHERE team_id = ? AND status = 'queued' AND held = 1 ORDER BY id LIMIT ?";
    this.db.run(`UPDATE turns SET held = 0 WHERE id IN (${oldest})`, id, room);
  }
}
