import type { PathFilter } from "../contract/pattern.js";
import type { Usage } from "../contract/usage.js";
import { Conditions, IN_LIST } from "./clauses.js";
import type { Database } from "./database.js";
import { Table } from "./table.js";

/** What one attempt used of one model. It refers to no other table, so it outlasts its agent. */
export interface LedgerRow extends Usage {
  attempt_id: string;
  /** Never used again, even after the turn is deleted. */
  turn_id: number;
  /** When the attempt's prompt reached the provider. */
  at: number;
  path: string;
  provider: string;
  model: string | null;
}

/** Selects rows. `until` is not included, and null selects any. */
export interface LedgerFilter {
  since: number | null;
  until: number | null;
  paths: string[] | null;
}

export type LedgerSum = Usage & { turns: number };
type LedgerGroup = LedgerSum & { key: string | null };

const SUMS = `count(DISTINCT turn_id) AS turns, sum(input_tokens) AS input_tokens,
  sum(cached_input_tokens) AS cached_input_tokens, sum(output_tokens) AS output_tokens, sum(cost_usd) AS cost_usd,
  count(DISTINCT turn_id) FILTER (WHERE unpriced_turns) AS unpriced_turns`;

export class Ledger extends Table<LedgerRow> {
  constructor(db: Database) {
    super(db, { name: "ledger" });
  }

  ofAttempt(attemptId: string): LedgerRow[] {
    return this.where("attempt_id = ?", attemptId);
  }

  /** The distinct paths that pass the filter and have a row in that time. */
  paths(filter: PathFilter, { since, until }: Omit<LedgerFilter, "paths">): string[] {
    const { clause, parameters } = conditionsOf({ since, until, paths: null }).andPath(filter);
    // With a plain `path`, SQLite would read every path in order, and pass up the index on time.
    return this.db.column(`SELECT DISTINCT +path FROM ledger WHERE ${clause}`, ...parameters);
  }

  sum(filter: LedgerFilter): LedgerSum {
    const { clause, parameters } = conditionsOf(filter);
    return this.db.all(`SELECT ${SUMS} FROM ledger WHERE ${clause}`, ...parameters)[0] as LedgerSum;
  }

  /** The most costly first. */
  sumBy(column: "provider" | "model" | "path", filter: LedgerFilter): LedgerGroup[] {
    const { clause, parameters } = conditionsOf(filter);
    // With a plain column, SQLite would read every path in order, and pass up the index on time.
    const sql = `SELECT +${column} AS key, ${SUMS} FROM ledger WHERE ${clause} GROUP BY 1 ORDER BY cost_usd DESC, 1`;
    return this.db.all(sql, ...parameters);
  }

  /** In the order of the days, which `dayOf` names. */
  sumByDay(dayOf: (time: number) => string, filter: LedgerFilter): LedgerGroup[] {
    const { clause, parameters } = conditionsOf(filter);
    this.db.define("day_of", dayOf);
    return this.db.all(
      `SELECT day_of(at) AS key, ${SUMS} FROM ledger WHERE ${clause} GROUP BY 1 ORDER BY 1`,
      ...parameters,
    );
  }

  /** Replaces the attempt's rows. */
  save(attemptId: string, rows: LedgerRow[]): void {
    this.db.run("DELETE FROM ledger WHERE attempt_id = ?", attemptId);
    for (const row of rows) this.insert(row);
  }

  /** Deletes up to `limit` of the rows from before that time. */
  expire(before: number, limit: number): void {
    this.db.run("DELETE FROM ledger WHERE rowid IN (SELECT rowid FROM ledger WHERE at < ? LIMIT ?)", before, limit);
  }
}

function conditionsOf({ since, until, paths }: LedgerFilter): Conditions {
  const conditions = new Conditions();
  if (since !== null) conditions.and("at >= ?", since);
  if (until !== null) conditions.and("at < ?", until);
  if (paths !== null) conditions.and(`path ${IN_LIST}`, JSON.stringify(paths));
  return conditions;
}
