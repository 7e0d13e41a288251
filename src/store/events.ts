import { VERSION } from "../contract/envelope.js";
import type { AgentEvent, EventBody } from "../contract/event.js";
import { isoTime } from "../os/time.js";
import { IN_LIST } from "./clauses.js";
import type { Database, Parameter } from "./database.js";

interface EventRow {
  cursor: number;
  seq: number;
  agent_id: string;
  path: string;
  turn_number: number | null;
  type: string;
  at: number;
  data: string;
}

/** The events after one cursor and before another, and from which end they are read. */
export interface Stretch {
  after: number;
  before: number;
  order: "ASC" | "DESC";
}

export class Events {
  constructor(private readonly db: Database) {}

  append(agentId: string, turnNumber: number | null, at: number, { type, data }: EventBody): void {
    this.db.run(
      `INSERT INTO events (agent_id, seq, turn_number, type, at, data)
      VALUES (?, (SELECT coalesce(max(seq), 0) + 1 FROM events WHERE agent_id = ?), ?, ?, ?, ?)`,
      ...[agentId, agentId, turnNumber, type, at, JSON.stringify(data)],
    );
  }

  lastSeqOf(agentId: string): number {
    return this.db.value("SELECT max(seq) FROM events WHERE agent_id = ?", agentId) ?? 0;
  }

  lastCursor(): number {
    return this.db.value("SELECT max(cursor) FROM events") ?? 0;
  }

  after(cursor: number): AgentEvent[] {
    return this.where("cursor > ? ORDER BY cursor", cursor);
  }

  within({ after, before, order }: Stretch, limit: number): AgentEvent[] {
    return this.where(`cursor > ? AND cursor < ? ORDER BY cursor ${order} LIMIT ?`, after, before, limit);
  }

  /** `+cursor` has SQLite read the index of these agents' events alone, and not walk the log. */
  cursorsOf(agentIds: string[], { after, before, order }: Stretch): number[] {
    const sql = `SELECT cursor FROM events WHERE agent_id ${IN_LIST} AND +cursor > ? AND +cursor < ? ORDER BY +cursor ${order}`;
    return this.db.column(sql, JSON.stringify(agentIds), after, before);
  }

  at(cursors: number[], order: Stretch["order"]): AgentEvent[] {
    return this.where(`cursor ${IN_LIST} ORDER BY cursor ${order}`, JSON.stringify(cursors));
  }

  ofAgent(agentId: string, afterSeq = 0): AgentEvent[] {
    return this.where("agent_id = ? AND seq > ? ORDER BY seq", agentId, afterSeq);
  }

  ofTurn(turn: { agent_id: string; number: number }): AgentEvent[] {
    return this.where("agent_id = ? AND turn_number = ? ORDER BY seq", turn.agent_id, turn.number);
  }

  /** The agent's last `count` events, oldest first. */
  latestOf(agentId: string, count: number): AgentEvent[] {
    return this.where("agent_id = ? ORDER BY seq DESC LIMIT ?", agentId, count).reverse();
  }

  private where(clause: string, ...parameters: Parameter[]): AgentEvent[] {
    const sql = `SELECT cursor, seq, agent_id, path, turn_number, type, at, data
      FROM events CROSS JOIN nodes ON nodes.id = agent_id WHERE ${clause}`;
    return this.db
      .all<EventRow>(sql, ...parameters)
      .map(
        (row) => ({ v: VERSION, kind: "event", ...row, at: isoTime(row.at), data: JSON.parse(row.data) }) as AgentEvent,
      );
  }
}
