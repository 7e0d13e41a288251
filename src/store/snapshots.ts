import type { Edit } from "../contract/changes.js";
import { withSlash } from "../os/files.js";
import type { Database } from "./database.js";
import { BELOW } from "./nodes.js";
import { Table } from "./table.js";

export const MOST_SHARERS = 10;

/** What is known of the files around a turn that may write. The files themselves are in ORCR_HOME/snapshots. */
export interface SnapshotRow {
  /** The turn's id. */
  id: number;
  agent_id: string;
  /** The turn's number. */
  number: number;
  folder: string;
  /** Until the turn has ended and been measured. */
  open: boolean;
  /** The first few agents that make its changes `shared`. */
  sharers: { id: string; path: string }[];
  /** Its parent's wait for it, if that has lasted since the turn began. */
  wait_id: string | null;
  /** If it is undone: the number of the agent's newest turn at that time. */
  undone_after: number | null;
  /** Whether the agent last heard that it is undone. */
  told_undone: boolean;
  /** Whether its worktree has been landed since. */
  landed: boolean;
  /** Why its changes are unknown. */
  problem: string | null;
  /** Where the folder is within its repository: "" or "some/folder/". */
  prefix: string;
  /** Null until they are measured. */
  edits: Edit[] | null;
  /** What its undo wrote, which is more than the reverse of `edits` where it had to merge. */
  undo: Edit[] | null;
}

export class Snapshots extends Table<SnapshotRow> {
  constructor(db: Database) {
    super(db, { name: "snapshots", json: ["sharers", "edits", "undo"], booleans: ["open", "told_undone", "landed"] });
  }

  /** The ids of the open ones of this folder, the folders above it and those below, that have room for a sharer. */
  openAround(folder: string): number[] {
    const overlaps = "instr(rtrim(folder, '/') || '/', ?) = 1 OR instr(?, rtrim(folder, '/') || '/') = 1";
    const prefix = withSlash(folder);
    const sql = `SELECT id FROM snapshots WHERE open AND (${overlaps}) AND json_array_length(sharers) < ?`;
    return this.db.column(sql, prefix, prefix, MOST_SHARERS);
  }

  allOf(agentId: string): SnapshotRow[] {
    return this.where("agent_id = ? ORDER BY id", agentId);
  }

  /** Those that were undone, or put back, since the agent was last told. */
  untoldOf(agentId: string): SnapshotRow[] {
    return this.where("agent_id = ? AND told_undone != (undone_after IS NOT NULL) ORDER BY id", agentId);
  }

  /** The later turns that changed something, and are a run's steps or below it, or were undone or landed. */
  laterThan(id: number, runId: string): SnapshotRow[] {
    const steps = `SELECT coalesce(keys.turn_id, inputs.turn_id) FROM keys LEFT JOIN inputs ON inputs.id = input_id
      WHERE run_id = ?`;
    const sql = `${BELOW} SELECT * FROM snapshots WHERE id > ? AND edits != '[]'
      AND (landed OR undo IS NOT NULL OR agent_id IN below OR id IN (${steps}))`;
    return this.select(sql, runId, id, runId);
  }

  /** Whether the worktree at this path has had a turn since it was last landed. */
  anyUnlandedIn(path: string): boolean {
    return this.first(`${WITHIN} AND NOT landed`, path, path, path) !== null;
  }

  markLanded(path: string, lastTurnId: number): void {
    this.db.run(`UPDATE snapshots SET landed = 1 WHERE ${WITHIN} AND id <= ?`, path, path, path, lastTurnId);
  }
}

/** Matches a folder and all below it. Bind the folder three times. "0" is the character after "/". */
const WITHIN = "(folder = ? OR folder > ? || '/' AND folder < ? || '0')";
