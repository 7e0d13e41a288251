import type { Blocked } from "../contract/blocked.js";
import type { Answer } from "../providers/session.js";
import type { Database } from "./database.js";
import { Table } from "./table.js";

/** Whatever is on its way to an agent. Only a runner feeds it to the provider. */
export interface InputRow {
  id: number;
  /** Null for mail to the root caller. */
  agent_id: string | null;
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
  /** For mail: the lock of the `inbox` that is handing it to its caller. */
  reader: string | null;
  created_at: number;
  /** For mail and notices: the span that a turn started by it goes under. */
  traceparent: string | null;
  answer: { to: Blocked; reply: Answer } | null;
  /** For an answer: how to put it to a session that no longer holds the question. */
  text: string;
}

const UNREAD = "agent_id IS ? AND state = 'pending' AND turn_id IS NULL";

export class Inputs extends Table<InputRow> {
  constructor(db: Database) {
    super(db, { name: "inputs", json: ["answer"], booleans: ["steer", "raw"] });
  }

  /** Mail and notices that no turn has taken and no one has read, oldest first. */
  unread(agentId: string | null): InputRow[] {
    return this.where(`${UNREAD} ORDER BY id`, agentId);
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
    this.db.run("DELETE FROM inputs WHERE agent_id IS NULL AND created_at < ?", before);
  }
}
