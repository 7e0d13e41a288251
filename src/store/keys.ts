import type { Step } from "../contract/run.js";
import type { Database } from "./database.js";
import { Table } from "./table.js";

/** Digests of the parts of a request, by name. */
export type Terms = Record<"named" | "defaults", Record<string, string>>;

/** An idempotency key, and what it stands for. One that a run has used is a step of that run. */
export interface KeyRow {
  scope: string;
  key: string;
  /** A hash of what was asked. */
  request: string;
  /** Null in a key of version 0.1.0. */
  terms: Terms | null;
  turn_id: number | null;
  /** A message, or an answer to `turn_id`. */
  input_id: number | null;
  /** A run, or an agent that was made without a turn. */
  node_id: string | null;
  /** For a call of `inbox`: the mail that it handed over. Null if the call ended before it recorded that. */
  letter_ids: number[] | null;
  run_id: string | null;
  /** The newest execution of the run that has come to this step. */
  execution: number | null;
  /** When that execution came to it. */
  reached_at: number | null;
  /** For a step that was given no key: which of the run's equal requests it is, from 1. */
  occurrence: number | null;
}

/** A step, with the turn that has its prompt, message or answer. */
export type AgentStep = KeyRow & { taken_by: number };

/** A step as a listing needs it, without its turn's answer, which may be large. */
type StepSummary = Omit<Step, "number" | "reached" | "error"> & { execution: number; error: string | null };

/** The steps of a run that went to those of its own children that meet a condition. Binds that and the run, twice. */
function stepsAt(condition: string): string {
  const select = "SELECT nodes.id, execution, reached_at, keys.rowid AS place FROM nodes";
  const where = `WHERE nodes.${condition} AND +run_id = ? AND +parent_id = +run_id`;
  return `${select} CROSS JOIN turns ON agent_id = nodes.id CROSS JOIN keys ON turn_id = turns.id ${where}
    UNION ALL ${select} CROSS JOIN keys ON node_id = nodes.id AND +turn_id IS NULL ${where}`;
}

export class Keys extends Table<KeyRow> {
  constructor(db: Database) {
    super(db, { name: "keys", json: ["terms", "letter_ids"] });
  }

  lookUp(scope: string, key: string): KeyRow | null {
    return this.first("scope = ? AND key = ?", scope, key);
  }

  /** Keeps the row's place among its run's steps. */
  save(row: Pick<KeyRow, "scope" | "key"> & Partial<KeyRow>): void {
    const rowid = this.db.value<number>("SELECT rowid FROM keys WHERE scope = ? AND key = ?", row.scope, row.key);
    this.insert({ ...row, ...(rowid !== null && { rowid }) }, "REPLACE");
  }

  /** Leaves out the keys that only name a group of steps, or a reading of mail. */
  summariesOf(runId: string): StepSummary[] {
    return this.select(
      `SELECT iif(occurrence IS NULL, key, NULL) AS key, keys.execution, nodes.id, coalesce(nodes.path, 'main') AS path,
        CASE inputs.kind WHEN 'mail' THEN 'message' WHEN 'answer' THEN 'answer'
          ELSE iif(turns.id IS NULL, nodes.kind, 'turn') END AS kind,
        coalesce(turns.status, runs.status, CASE WHEN inputs.state = 'dropped' THEN 'interrupted'
          WHEN inputs.state = 'pending' AND inputs.agent_id IS NOT NULL THEN 'queued' ELSE 'completed' END) AS status,
        turns.number AS turn_number, turns.task, coalesce(turns.error, runs.error) AS error
      FROM keys LEFT JOIN inputs ON inputs.id = input_id
      LEFT JOIN turns ON turns.id = coalesce(keys.turn_id, inputs.turn_id) LEFT JOIN runs ON runs.id = node_id
      LEFT JOIN nodes ON nodes.id = coalesce(turns.agent_id, inputs.agent_id, mailbox_id, node_id)
      WHERE run_id = ? AND coalesce(keys.turn_id, input_id, node_id) IS NOT NULL ORDER BY keys.rowid`,
      runId,
    );
  }

  /** The keys that stand for an agent, its turns or its messages. A run's steps that were given none are left out. */
  givenFor(agentId: string): KeyRow[] {
    const turns = "turn_id IN (SELECT id FROM turns WHERE agent_id = ?)";
    const inputs = "input_id IN (SELECT id FROM inputs WHERE agent_id = ?)";
    const clause = `(node_id = ? OR ${turns} OR ${inputs}) AND occurrence IS NULL ORDER BY rowid`;
    return this.where(clause, agentId, agentId, agentId);
  }

  anyWithoutTerms(runId: string, request: string): boolean {
    return this.first("run_id = ? AND request = ? AND terms IS NULL", runId, request) !== null;
  }

  /**
   * Whether an earlier execution went on from this step to more work or mail, which this one has yet to reach. A
   * message to `main` doesn't count: it may only say that the run gives up.
   */
  anyAheadOf({ scope, key, run_id, execution }: KeyRow): boolean {
    const later = "run_id = ? AND execution != ? AND rowid > (SELECT rowid FROM keys WHERE scope = ? AND key = ?)";
    const didSomething = `coalesce(turn_id, node_id, letter_ids ->> 0,
      (SELECT agent_id FROM inputs WHERE id = input_id)) IS NOT NULL`;
    return this.first(`${later} AND ${didSomething}`, run_id, execution, scope, key) !== null;
  }

  /** The occurrence that this execution comes to next. */
  nextOccurrence(runId: string, request: string, execution: number): number {
    const sql = "SELECT max(occurrence) FROM keys WHERE run_id = ? AND request = ? AND execution = ?";
    return (this.db.value<number>(sql, runId, request, execution) ?? 0) + 1;
  }

  /** The run's steps that went to this agent, each with the turn that has it, in order. */
  stepsOn(runId: string, agentId: string): AgentStep[] {
    return this.select(
      `SELECT keys.*, turns.id AS taken_by, keys.rowid AS place FROM turns CROSS JOIN keys ON keys.turn_id = turns.id
      WHERE turns.agent_id = ? AND +run_id = ?
      UNION ALL SELECT keys.*, inputs.turn_id, keys.rowid FROM inputs CROSS JOIN keys ON input_id = inputs.id
      WHERE inputs.agent_id = ? AND +run_id = ? AND keys.turn_id IS NULL AND inputs.turn_id IS NOT NULL ORDER BY place`,
      ...[agentId, runId, agentId, runId],
    );
  }

  /** The newest execution that has come to a step which went to this child of the run. Null if no step did. */
  executionAt(runId: string, childId: string): number | null {
    return this.db.value(`SELECT max(execution) FROM (${stepsAt("id = ?")})`, childId, runId, childId, runId);
  }

  /** The run's own child at that path which this execution has come to last. */
  childReachedAt(runId: string, execution: number, path: string): string | null {
    const sql = `SELECT id FROM (${stepsAt("path = ?")}) WHERE execution = ? ORDER BY reached_at DESC, place DESC LIMIT 1`;
    return this.db.value(sql, path, runId, path, runId, execution);
  }

  /** The runs that have a step which stands for this node, one of its turns or one of its messages. */
  runsWithStepAt(nodeId: string): string[] {
    return this.db.column(
      `SELECT run_id FROM (SELECT run_id FROM keys WHERE node_id = ?
      UNION SELECT run_id FROM turns CROSS JOIN keys ON keys.turn_id = turns.id WHERE agent_id = ?
      UNION SELECT run_id FROM inputs CROSS JOIN keys ON input_id = inputs.id WHERE agent_id = ?)
      WHERE run_id IS NOT NULL`,
      ...[nodeId, nodeId, nodeId],
    );
  }

  /** Makes the keys of a turn that went wrong stand for the turn that recovers it. */
  repoint(from: number, to: number): void {
    this.db.run("UPDATE keys SET turn_id = ? WHERE turn_id = ?", to, from);
  }
}
