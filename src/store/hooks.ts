import type { Envelope } from "../contract/envelope.js";
import type { HookName } from "../contract/vocabulary.js";
import type { Environment } from "../os/environment.js";
import type { Database } from "./database.js";
import { Table } from "./table.js";

/** One run of a hook, from the change of status that calls for it until it has ended. It outlasts a deleted node. */
export interface HookRow {
  /** The token of its worker, and of the processes that it starts. */
  id: string;
  name: HookName;
  node_id: string;
  /** Null for a run. */
  turn_id: number | null;
  /** 1, or one more than that of the hook which asked for the turn or run. */
  depth: number;
  /** The few that it takes over from the root caller. None is a secret. */
  variables: Environment;
  /** It is `held` until its envelope is whole, and then `waiting` until there is room for its worker. */
  state: "held" | "waiting" | "launched";
  launches: number;
  launched_at: number | null;
  /** Set by the worker that claims it, as is `deadline_at`. */
  pid: number | null;
  deadline_at: number | null;
  /** It may be large, so the queries of every transaction and sweep leave it out. */
  envelope?: Envelope | null;
}

const HEADS =
  "SELECT id, name, node_id, turn_id, depth, variables, state, launches, launched_at, pid, deadline_at FROM hooks";

export class Hooks extends Table<HookRow> {
  constructor(db: Database) {
    super(db, { name: "hooks", json: ["variables"], exact: ["envelope"] });
  }

  held(): HookRow[] {
    return this.where("state = 'held'");
  }

  launched(): HookRow[] {
    return this.select(`${HEADS} WHERE state = 'launched'`);
  }

  /** The oldest that wait, and have no earlier hook of the same node before them. */
  nextWaiting(name: HookName, limit: number): HookRow[] {
    const isFirst = "ordinal = (SELECT min(ordinal) FROM hooks AS own WHERE own.node_id = hooks.node_id)";
    return this.select(
      `${HEADS} WHERE state = 'waiting' AND name = ? AND ${isFirst} ORDER BY ordinal LIMIT ?`,
      name,
      limit,
    );
  }

  unlaunched(name: HookName): HookRow[] {
    return this.select(`${HEADS} WHERE state IN ('held', 'waiting') AND name = ?`, name);
  }

  anyFor(nodeId: string): boolean {
    return this.db.value("SELECT 1 FROM hooks WHERE node_id = ?", nodeId) !== null;
  }
}
