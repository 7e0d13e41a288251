import type { PathFilter } from "../contract/pattern.js";
import type { TurnStatus } from "../contract/vocabulary.js";
import { Conditions, IN_LIST } from "./clauses.js";
import type { Database } from "./database.js";
import { Table } from "./table.js";

/** What agents and runs share: a place in the path tree, and a lineage. */
export interface NodeRow {
  ordinal: number;
  id: string;
  kind: "agent" | "run";
  path: string;
  parent_id: string | null;
  /** How many agents its lineage has, itself included. */
  depth: number;
  detached: boolean;
  /** The budgets that it spends from: its own and those of all above it. */
  budget_ids: string[];
  loop_data_dir: string | null;
  created_at: number;
  ended_at: number | null;
}

/** Gives the ids below the bound id, as `below`. */
export const BELOW = `WITH RECURSIVE below (id) AS (
  SELECT id FROM nodes WHERE parent_id = ? UNION ALL SELECT nodes.id FROM nodes JOIN below ON parent_id = below.id)`;

/** Like `BELOW`, as `owned`, without those that were started with `--detach` and all below them. */
const OWNED = `WITH RECURSIVE owned (id, ordinal, ended_at) AS (
  SELECT id, ordinal, ended_at FROM nodes WHERE parent_id = ? AND NOT detached UNION ALL
  SELECT nodes.id, nodes.ordinal, nodes.ended_at FROM nodes JOIN owned ON parent_id = owned.id WHERE NOT detached)`;

export const PREDECESSORS = "SELECT id FROM agents WHERE successor_id IS NOT NULL";

export class Nodes extends Table<NodeRow> {
  constructor(db: Database) {
    super(db, { name: "nodes", json: ["budget_ids"], booleans: ["detached"] });
  }

  withOrdinal(ordinal: number): NodeRow | null {
    return this.first("ordinal = ?", ordinal);
  }

  lastOrdinal(): number {
    return this.db.value("SELECT max(ordinal) FROM nodes") ?? 0;
  }

  liveAt(path: string): NodeRow | null {
    return this.first("path = ? AND ended_at IS NULL", path);
  }

  passing(filter: PathFilter, limit = -1): Pick<NodeRow, "id" | "path">[] {
    const { clause, parameters } = new Conditions().andPath(filter);
    // The inner query reads an index alone.
    const sql = `SELECT id, path FROM nodes WHERE ordinal IN (SELECT ordinal FROM nodes WHERE ${clause} LIMIT ?)`;
    return this.db.all(sql, ...parameters, limit);
  }

  /** Runs come before agents, and the older first. A predecessor is left out, since it goes with its agent. */
  idsEndedBy(time: number): string[] {
    const sql = `SELECT id FROM nodes WHERE ended_at <= ? AND id NOT IN (${PREDECESSORS}) ORDER BY kind = 'agent', ordinal`;
    return this.db.column(sql, time);
  }

  childrenOf(id: string): NodeRow[] {
    return this.where("parent_id = ? ORDER BY ordinal", id);
  }

  descendantsOf(id: string): NodeRow[] {
    return this.select(`${BELOW} SELECT nodes.* FROM below CROSS JOIN nodes USING (id) ORDER BY ordinal`, id);
  }

  ordinalsBelow(id: string): number[] {
    return this.db.column(`${BELOW} SELECT ordinal FROM below CROSS JOIN nodes USING (id)`, id);
  }

  /** The ids of the live nodes below any of these, oldest first. */
  liveBelow(ids: string[]): string[] {
    const below = BELOW.replace("= ?", IN_LIST);
    const sql = `${below} SELECT id FROM below CROSS JOIN nodes USING (id) WHERE ended_at IS NULL ORDER BY ordinal`;
    return this.db.column(sql, JSON.stringify(ids));
  }

  /** The ordinals of the live nodes that this one owns. Given statuses, of those whose newest turn has one of them. */
  liveOwnedBy(id: string, statuses?: TurnStatus[]): number[] {
    const sql = `${OWNED} SELECT ordinal FROM owned WHERE ended_at IS NULL`;
    if (!statuses) return this.db.column(sql, id);
    const newest = "SELECT status FROM turns WHERE agent_id = owned.id ORDER BY number DESC LIMIT 1";
    return this.db.column(`${sql} AND (${newest}) ${IN_LIST}`, id, JSON.stringify(statuses));
  }

  /** The ids of the agents that it owns and that have mail which no turn has taken. */
  ownedWithMail(id: string): string[] {
    const unread = "SELECT 1 FROM inputs WHERE agent_id = owned.id AND state = 'pending' AND turn_id IS NULL";
    return this.db.column(`${OWNED} SELECT id FROM owned WHERE EXISTS (${unread})`, id);
  }

  countDescendants(id: string): number {
    return this.db.value(`${BELOW} SELECT count(*) FROM below`, id) as number;
  }

  countAgentsBelow(id: string): number {
    return this.db.value(`${BELOW} SELECT count(*) FROM below CROSS JOIN agents USING (id)`, id) as number;
  }

  parentOf(node: NodeRow): NodeRow | null {
    return node.parent_id === null ? null : this.find(node.parent_id);
  }

  /** Nearest first. */
  ancestorsOf(node: NodeRow): NodeRow[] {
    const parent = this.parentOf(node);
    return parent ? [parent, ...this.ancestorsOf(parent)] : [];
  }
}
