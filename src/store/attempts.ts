import type { Database } from "./database.js";
import { Table } from "./table.js";

/** One runner's work on a turn. Its id names the runner's lock, and is the provider's launch token. */
export interface AttemptRow {
  id: string;
  turn_id: number;
  agent_id: string;
  /** How many runners have been launched for it, the latest at `launched_at`. */
  launches: number;
  launched_at: number;
  /** Set by the runner that claims it. */
  pid: number | null;
  /** Whether its provider may still have permissions that the agent no longer has. */
  outdated: boolean;
  /** From then on the runner may not write to the turn, and only cleans up. */
  released_at: number | null;
  /** From then on none of its processes is left. */
  closed_at: number | null;
}

export class Attempts extends Table<AttemptRow> {
  constructor(db: Database) {
    super(db, { name: "attempts", booleans: ["outdated"] });
  }

  open(): AttemptRow[] {
    return this.where("closed_at IS NULL");
  }

  openOf(agentId: string): AttemptRow | null {
    return this.first("agent_id = ? AND closed_at IS NULL", agentId);
  }

  anyOf(agentId: string): boolean {
    return this.first("turn_id IN (SELECT id FROM turns WHERE agent_id = ?)", agentId) !== null;
  }

  /** The attempt that speaks for the agent's open turn. */
  activeOf(agentId: string): AttemptRow | null {
    return this.first("agent_id = ? AND closed_at IS NULL AND released_at IS NULL", agentId);
  }

  /** Those whose provider is waiting for an answer, the most recently blocked first. */
  awaitingAnswers(): AttemptRow[] {
    return this.select(`SELECT attempts.* FROM attempts CROSS JOIN turns ON turns.id = turn_id
      WHERE closed_at IS NULL AND released_at IS NULL AND status = 'blocked' ORDER BY stopped_at DESC`);
  }
}
