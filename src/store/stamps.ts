import { type NodeRow, PREDECESSORS } from "./nodes.js";
import type { StoreReader } from "./store.js";
import { isShown } from "./teams.js";

// Cheap signs of change, for a reader that keeps what it has read.

export interface NodeStamp extends Pick<NodeRow, "id" | "kind" | "path" | "parent_id" | "ended_at"> {
  /** The number of its latest log entry. */
  seq: number | null;
}

const STAMPS = `SELECT id, kind, path, parent_id, ended_at,
  (SELECT max(seq) FROM events WHERE agent_id = nodes.id) AS seq FROM nodes WHERE ${isShown("nodes.id")}`;

/** Differs after any write, by this process or another. */
export function storeStamp(db: StoreReader["db"]): string | null {
  return db.value("SELECT data_version || ' ' || total_changes() FROM pragma_data_version");
}

export function liveStamps(db: StoreReader["db"]): NodeStamp[] {
  return db.all(`${STAMPS} AND ended_at IS NULL`);
}

/** The last to end first. */
export function endedStamps(db: StoreReader["db"], since: number): NodeStamp[] {
  return db.all(`${STAMPS} AND ended_at > ? AND id NOT IN (${PREDECESSORS}) ORDER BY ended_at DESC`, since);
}
