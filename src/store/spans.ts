import type { ErrorCode } from "../contract/errors.js";
import type { Database } from "./database.js";
import { Table } from "./table.js";

/** The place in a trace of one turn, or of one execution of a run's command. */
export interface SpanRow {
  id: number;
  node_id: string;
  /** Null for a run's span. */
  turn_id: number | null;
  trace_id: string;
  span_id: string;
  parent_span_id: string | null;
  sampled: boolean;
  /** Names the file that says where it is to be sent. Null if it isn't, or once an exporter has taken it. */
  collector: string | null;
  started_at: number;
  ended_at: number | null;
  status: string | null;
  error_code: ErrorCode | null;
}

export class Spans extends Table<SpanRow> {
  constructor(db: Database) {
    super(db, { name: "spans", booleans: ["sampled"] });
  }

  newestOf(nodeId: string): SpanRow | null {
    return this.first("node_id = ? ORDER BY id DESC", nodeId);
  }

  ofTurn(turn: { id: number; agent_id: string }): SpanRow | null {
    return this.first("node_id = ? AND turn_id = ? ORDER BY id DESC", turn.agent_id, turn.id);
  }

  allOf(nodeId: string): SpanRow[] {
    return this.where("node_id = ? ORDER BY id", nodeId);
  }

  /** The spans that have ended and wait for this collector's exporter. */
  readyFor(collector: string, limit: number): SpanRow[] {
    return this.where("collector = ? AND ended_at IS NOT NULL ORDER BY ended_at LIMIT ?", collector, limit);
  }

  /** The collectors that some span is meant for. It skips through the index, since thousands of spans share each. */
  collectors(): string[] {
    return this.db.column(`WITH RECURSIVE found (id) AS (SELECT '' UNION ALL
      SELECT (SELECT min(collector) FROM spans WHERE collector > found.id) FROM found WHERE id IS NOT NULL)
      SELECT id FROM found WHERE id > ''`);
  }

  anyFor(collector: string): boolean {
    return this.first("collector = ?", collector) !== null;
  }

  anyReady(): boolean {
    return this.first("collector IS NOT NULL AND ended_at IS NOT NULL") !== null;
  }
}
