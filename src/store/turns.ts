import type { ErrorCode } from "../contract/errors.js";
import type { Turn } from "../contract/turn.js";
import { BACKLOGGED } from "./backlog.js";
import { IN_LIST } from "./clauses.js";
import type { Database, Parameter } from "./database.js";
import { BELOW } from "./nodes.js";
import { StatusTable } from "./table.js";

/** What a caller may ask of one turn. */
export interface TurnOptions {
  schema: Record<string, unknown> | null;
  check: string | null;
  retries: number;
  on_limit: "fail" | "wait";
  timeout_ms: number | null;
  /** Set if its prompt is all that the agent was ever asked, so it may begin a new session if the old one is gone. */
  may_start_over?: boolean;
  /** Set when its check is told of a fan-out's item. */
  has_item?: boolean;
}

type Reported = Omit<Turn, "agent" | "turn_number" | "replayed" | "timing" | "created_at" | "ended_at">;

export interface TurnRow extends Reported {
  id: number;
  agent_id: string;
  number: number;
  /** The waiting turn whose slot it borrowed. */
  lender_id: number | null;
  /** Null unless it was started as a member of a team. */
  team_id: number | null;
  /** Whether a later fan-out at its team's path had fewer items, and left this member out. */
  superseded: boolean;
  /** Whether its team keeps it out of the queue for a slot. */
  held: boolean;
  /** How often it has blocked or settled. A caller who received one report has not received the next. */
  reports: number;
  /** Whether its files may have changed since `changes` was measured. Its open attempt will measure them. */
  changes_due: boolean;
  /** Model requests so far. */
  requests: number;
  created_at: number;
  not_before: number | null;
  /** What it waits for until then. */
  waits_for: "limit" | "retry" | null;
  /** How many of its `transient_retries` were on providers that have since given it up. */
  earlier_retries: number;
  started_at: number | null;
  delivered_at: number | null;
  /** When it settled, or blocked if it is blocked now. */
  stopped_at: number | null;
  ended_at: number | null;
  /** The rest of its timeout while its clock is stopped. */
  time_left_ms: number | null;
  /** The end of its timeout while it runs. */
  deadline_at: number | null;
  task: string;
  /** The names of the secrets that were taken out of its answer or its question. */
  redacted: string[];
  options: TurnOptions;
  /** How many hooks led to it. */
  hook_depth: number;
}

/**
 * The lists that grow with a provider's reports. The row is read for each report, so while the turn is open their new
 * entries wait in a table of their own, and only `withEntries` has them.
 */
type GrowingList = "files_changed" | "denied";

export type TurnSummary = Pick<TurnRow, "task" | "usage" | "files_changed" | "not_before" | "waits_for"> & {
  error_code: ErrorCode | null;
} & Record<"additions" | "deletions", number | null>;

/** Queued, due, and not waiting for the backlog, the agent's previous process or a person. Binds the time. */
const ADMISSIBLE = `status = 'queued' AND held = 0 AND coalesce(not_before, 0) <= ? AND NOT EXISTS (
  SELECT 1 FROM attempts WHERE agent_id = turns.agent_id AND closed_at IS NULL AND released_at IS NOT NULL)
  AND NOT EXISTS (SELECT 1 FROM attachments WHERE agent_id = turns.agent_id AND exclusive) AND NOT ${BACKLOGGED}`;

export class Turns extends StatusTable<TurnRow> {
  constructor(db: Database) {
    super(db, {
      name: "turns",
      json: [
        "usage",
        "changes",
        "files_changed",
        "denied",
        "stopped_processes",
        "options",
        "blocked",
        "error",
        "redacted",
        "fallbacks",
      ],
      exact: ["output"],
      booleans: ["held", "superseded", "changes_due"],
    });
  }

  /** A runner of version 0.1.0 that outlives an upgrade stores usage without `unpriced_turns`. */
  protected override select<Selected = TurnRow>(sql: string, ...parameters: Parameter[]): Selected[] {
    const rows = super.select(sql, ...parameters);
    for (const { usage, delivery, requests } of rows)
      usage.unpriced_turns ??= Number(usage.cost_usd === null && (delivery !== "not_sent" || requests > 0));
    return rows as Selected[];
  }

  firstContinuityOf(agentId: string): TurnRow["continuity"] {
    return this.db.value("SELECT continuity FROM turns WHERE agent_id = ? ORDER BY number LIMIT 1", agentId);
  }

  newestOf(agentId: string): TurnRow | null {
    return this.first("agent_id = ? ORDER BY number DESC", agentId);
  }

  numbered(agentId: string, number: number): TurnRow | null {
    return this.first("agent_id = ? AND number = ?", agentId, number);
  }

  lastId(): number {
    return this.db.value("SELECT max(id) FROM turns") ?? 0;
  }

  /** The turn that is queued, running or blocked. */
  openOf(agentId: string): TurnRow | null {
    return this.first("agent_id = ? AND ended_at IS NULL", agentId);
  }

  openNumberOf(agentId: string): number | null {
    return this.db.value("SELECT number FROM turns WHERE agent_id = ? AND ended_at IS NULL", agentId);
  }

  allOf(agentId: string): TurnRow[] {
    return this.where("agent_id = ? ORDER BY number", agentId).map((turn) => this.withEntries(turn));
  }

  addEntry<List extends GrowingList>({ id }: TurnRow, list: List, entry: TurnRow[List][number]): void {
    this.db.run("INSERT INTO turn_entries VALUES (?, ?, ?)", id, list, JSON.stringify(entry));
  }

  /** The turn with its whole lists. */
  withEntries(turn: TurnRow): TurnRow {
    return turn.ended_at === null ? { ...turn, ...this.wholeLists(turn.id) } : turn;
  }

  /** Moves the waiting entries into the row. */
  absorbEntries(turn: TurnRow): TurnRow {
    if (this.db.value("SELECT 1 FROM turn_entries WHERE turn_id = ? LIMIT 1", turn.id) === null) return turn;
    const lists = this.wholeLists(turn.id);
    this.db.run("DELETE FROM turn_entries WHERE turn_id = ?", turn.id);
    return this.update(turn, { ...lists });
  }

  /** Reads the row again with its entries, which a runner may be moving into it. Undefined if it has been deleted. */
  private wholeLists(id: number): Pick<TurnRow, GrowingList> | undefined {
    return this.db.snapshot(() => {
      const [row] = super.select("SELECT files_changed, denied FROM turns WHERE id = ?", id);
      if (!row) return undefined;
      return {
        files_changed: [...new Set([...row.files_changed, ...this.entriesOf(id, "files_changed")])],
        denied: [...row.denied, ...this.entriesOf(id, "denied")],
      };
    });
  }

  private entriesOf<List extends GrowingList>(id: number, list: List): TurnRow[List] {
    const sql = "SELECT entry FROM turn_entries WHERE turn_id = ? AND list = ? ORDER BY rowid";
    return this.db.column<string>(sql, id, list).map((entry) => JSON.parse(entry)) as TurnRow[List];
  }

  /** Leaves out the answers, which may be large. */
  summariesOf(agentId: string): TurnSummary[] {
    const sql = `SELECT id, ended_at, task, usage, delivery, requests, files_changed, not_before, waits_for,
      error ->> 'code' AS error_code, changes ->> 'additions' AS additions, changes ->> 'deletions' AS deletions
      FROM turns WHERE agent_id = ? ORDER BY number`;
    const turns = this.select<TurnSummary & Pick<TurnRow, "id" | "ended_at">>(sql, agentId);
    return turns.map((turn) => (turn.ended_at === null ? { ...turn, ...this.wholeLists(turn.id) } : turn));
  }

  /** The usage of each turn of a node's descendants. */
  usagesBelow(nodeId: string): TurnRow["usage"][] {
    const sql = `${BELOW} SELECT usage, delivery, requests FROM below CROSS JOIN turns ON agent_id = below.id`;
    return this.select(sql, nodeId).map(({ usage }) => usage);
  }

  /** The agents that may be changing files now. One that has stopped for an answer is not. */
  atWork(): string[] {
    return this.db.column(`SELECT turns.agent_id FROM attempts CROSS JOIN turns ON turns.id = turn_id
      WHERE closed_at IS NULL AND changes_due AND (status NOT IN ('blocked', 'queued') OR released_at IS NOT NULL)`);
  }

  nextAdmissible(now: number): TurnRow | null {
    return this.first(`${ADMISSIBLE} ORDER BY id`, now);
  }

  nextAdmissibleOf(agentIds: string[], now: number): TurnRow | null {
    const among = `agent_id ${IN_LIST} AND ended_at IS NULL`;
    return this.first(`${among} AND ${ADMISSIBLE} ORDER BY +id`, JSON.stringify(agentIds), now);
  }

  /** The agents whose queued turns must run before a team lets the held turns of these agents queue. */
  teammatesAheadOf(agentIds: string[]): string[] {
    return this.db.column(
      `SELECT agent_id FROM turns WHERE status = 'queued' AND held = 0 AND team_id IN (
      SELECT team_id FROM turns WHERE agent_id ${IN_LIST} AND ended_at IS NULL AND held)`,
      JSON.stringify(agentIds),
    );
  }

  /** A borrower shares its lender's slot for as long as the lender waits. */
  slotsInUse(): number {
    return this.db.value(`SELECT count(*) FROM turns WHERE status = 'running' AND NOT EXISTS (
      SELECT 1 FROM turns AS lender JOIN waits ON waiter_id = lender.agent_id
      WHERE lender.id = turns.lender_id AND lender.status = 'running')`) as number;
  }

  /** Running turns whose agent waits for others, and whose slot no one has borrowed. */
  freeLenders(): TurnRow[] {
    return this.where(`status = 'running' AND EXISTS (SELECT 1 FROM waits WHERE waiter_id = agent_id)
      AND NOT EXISTS (SELECT 1 FROM turns AS borrower WHERE status = 'running' AND lender_id = turns.id)`);
  }

  /** Whether any agent below this node has a turn that is queued or running. */
  anyActiveBelow(nodeId: string): boolean {
    const active = "ended_at IS NULL AND status != 'blocked'";
    const sql = `${BELOW} SELECT 1 FROM below CROSS JOIN turns ON agent_id = below.id WHERE ${active} LIMIT 1`;
    return this.db.value(sql, nodeId) !== null;
  }

  /** An open turn of one of its descendants, and if there is one, a blocked one. */
  openBelow(nodeId: string): TurnRow | null {
    const open = "SELECT turns.* FROM below CROSS JOIN turns ON agent_id = below.id WHERE ended_at IS NULL";
    return this.select(`${BELOW} ${open} ORDER BY status != 'blocked' LIMIT 1`, nodeId)[0] ?? null;
  }

  /** What a node and all below it have spent, as far as that is known. An imported turn had no attempt here. */
  costOfTree(nodeId: string): number {
    const ids = "SELECT id FROM below UNION ALL SELECT ?";
    return this.db.value(
      `${BELOW} SELECT total(usage ->> 'cost_usd') FROM turns
      WHERE agent_id IN (${ids}) AND EXISTS (SELECT 1 FROM attempts WHERE turn_id = turns.id)`,
      nodeId,
      nodeId,
    ) as number;
  }

  /** How long the provider took to start, over its latest turns. */
  recentStartups(provider: string): number[] {
    return this.db.column(
      `SELECT delivered_at - started_at FROM (SELECT agent_id, started_at, delivered_at FROM turns ORDER BY id DESC LIMIT 500)
      JOIN agents ON agents.id = agent_id WHERE provider = ? AND delivered_at IS NOT NULL`,
      provider,
    );
  }
}
