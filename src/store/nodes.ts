import { startingWith } from "./clauses.js";
import type { Database } from "./database.js";
import { Table } from "./table.js";

/** What agents and runs share: a place in the path tree, and a lineage. */
export interface NodeRow {
  ordinal: number;
  id: string;
  kind: "agent" | "run";
  path: string;
  parent_id: string | null;
  /** Agents in its lineage, itself included. */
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

export class Nodes extends Table<NodeRow> {
  constructor(db: Database) {
    super(db, { name: "nodes", json: ["budget_ids"], booleans: ["detached"] });
  }

  liveAt(path: string): NodeRow | null {
    return this.first("path = ? AND ended_at IS NULL", path);
  }

  /** Whether more than `count` have a path that begins so. */
  exceedUnder(prefix: string, count: number): boolean {
    const sql = "SELECT 1 FROM nodes WHERE path >= ? AND path < ? LIMIT 1 OFFSET ?";
    return this.db.value(sql, ...startingWith(prefix), count) !== null;
  }

  under(prefix: string): Pick<NodeRow, "id" | "path">[] {
    return this.db.all("SELECT id, path FROM nodes WHERE path >= ? AND path < ?", ...startingWith(prefix));
  }

  /** Runs come before agents, and the older first. */
  idsEndedBy(time: number): string[] {
    return this.db.column("SELECT id FROM nodes WHERE ended_at <= ? ORDER BY kind = 'agent', ordinal", time);
  }

  childrenOf(id: string): NodeRow[] {
    return this.where("parent_id = ? ORDER BY ordinal", id);
  }

  descendantsOf(id: string): NodeRow[] {
    return this.select(`${BELOW} SELECT nodes.* FROM below JOIN nodes USING (id) ORDER BY ordinal`, id);
  }

  countDescendants(id: string): number {
    return this.db.value(`${BELOW} SELECT count(*) FROM below`, id) as number;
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
