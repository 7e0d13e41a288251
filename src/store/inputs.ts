import type { Answer, Blocked } from "../contract/session.js";
import type { Database } from "./database.js";
import { Table } from "./table.js";

/** Whatever is on its way to an agent. Only a runner feeds it to the provider. */
export interface InputRow {
  id: number;
  /** Null for mail to a run or the root caller. */
  agent_id: string | null;
  /** For mail to a run: that run. */
  mailbox_id: string | null;
  /** Whether that run has read it. While the run is over, `state` also counts another's reading. */
  read_by_run: boolean;
  /** Null for mail that no turn has taken yet. */
  turn_id: number | null;
  kind: "prompt" | "mail" | "notice" | "answer" | "interrupt";
  /** `sent` is handed over and not yet acknowledged; if it never is, it becomes `unknown` and is not sent again. */
  state: "pending" | "sent" | "confirmed" | "read" | "unknown" | "dropped";
  sender: string;
  sender_id: string | null;
  /** For a notice: the child's turn that it reports. */
  about_turn_id: number | null;
  /** For mail: whether it should join the running turn. */
  steer: boolean;
  raw: boolean;
  /** Whether the pictures of its turn go with it. */
  with_images: boolean;
  /** For mail: the lock of the `inbox` that is handing it to its caller. */
  reader: string | null;
  created_at: number;
  /** For mail and notices: the span that a turn started by it goes under. */
  traceparent: string | null;
  /** For mail and notices: how many hooks led to it. */
  hook_depth: number;
  answer: { to: Blocked; reply: Answer } | null;
  /** For an answer: how to put it to a session that no longer waits for it. */
  text: string;
}

const UNREAD = "agent_id = ? AND state = 'pending' AND turn_id IS NULL";
const TO_ROOT = "agent_id IS NULL AND mailbox_id IS NULL";

export class Inputs extends Table<InputRow> {
  constructor(db: Database) {
    super(db, { name: "inputs", json: ["answer"], booleans: ["steer", "raw", "with_images", "read_by_run"] });
  }

  /** Mail and notices that no turn has taken and no one has read, oldest first. */
  unread(agentId: string): InputRow[] {
    return this.where(`${UNREAD} ORDER BY id`, agentId);
  }

  unreadAbout(agentId: string, turnId: number): InputRow[] {
    return this.where(`${UNREAD} AND about_turn_id = ? ORDER BY id`, agentId, turnId);
  }

  /** The root caller's unread mail from after that time. */
  unreadByRoot(since: number): InputRow[] {
    return this.where(`${TO_ROOT} AND state = 'pending' AND created_at > ?`, since);
  }

  unreadByRun(runId: string): InputRow[] {
    return this.where("mailbox_id = ? AND read_by_run = 0", runId);
  }

  /** Of the run's mail, how much no one has read. */
  countUnreadIn(runId: string): number {
    const sql = "SELECT count(*) FROM inputs WHERE mailbox_id = ? AND read_by_run = 0 AND state = 'pending'";
    return this.db.value(sql, runId) as number;
  }

  /** The runs that have ended with mail that no one has read. */
  endedMailboxes(): string[] {
    return this.db.column(`SELECT DISTINCT mailbox_id FROM inputs CROSS JOIN nodes ON nodes.id = mailbox_id
      WHERE agent_id IS NULL AND state = 'pending' AND ended_at IS NOT NULL`);
  }

  /** What the runner of this turn has yet to feed, oldest first. */
  due(turn: { id: number; agent_id: string }): InputRow[] {
    return this.where(
      "agent_id = ? AND state = 'pending' AND (turn_id = ? OR steer) ORDER BY id",
      turn.agent_id,
      turn.id,
    );
  }

  ofTurn(turn: { id: number; agent_id: string }, state: InputRow["state"]): InputRow[] {
    return this.where("agent_id = ? AND state = ? AND turn_id = ? ORDER BY id", turn.agent_id, state, turn.id);
  }

  allOfTurn(turn: { id: number; agent_id: string }): InputRow[] {
    return this.where("agent_id = ? AND turn_id = ? ORDER BY id", turn.agent_id, turn.id);
  }

  /** Deletes the root caller's mail from before that time. */
  expire(before: number): void {
    this.db.run(`DELETE FROM inputs WHERE ${TO_ROOT} AND created_at < ?`, before);
  }
}
