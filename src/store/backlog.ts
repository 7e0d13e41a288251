import type { Failure } from "../contract/errors.js";
import type { Database } from "./database.js";
import { Table } from "./table.js";

/** What is to be done to a node. `core/scheduling/backlog.ts` does it. */
export type Task =
  | { do: "interrupt" | "call_off" | "end_if_done" | "supersede" | "avoid_limit" }
  | { do: "kill"; why: string }
  | { do: "fail"; error: Failure }
  | { do: "join_budget"; budget_id: string }
  | { do: "withdraw"; team_id: number };

/** A task for the nodes whose ordinals are `first` to `last`. A team's are consecutive, so it takes few rows. */
interface BacklogRow {
  id: number;
  /** Shared by the rows that were added together. The newest is the highest. */
  job: number;
  task: Task;
  first: number;
  last: number;
}

/** For a row of `turns`: something is yet to be done to its agent. */
export const BACKLOGGED = `EXISTS (SELECT 1 FROM nodes AS node CROSS JOIN backlog
  WHERE node.id = turns.agent_id AND backlog.first <= node.ordinal AND backlog.last >= node.ordinal)`;

/** The changes that have been decided, and were too large for the transaction that decided them. */
export class Backlog extends Table<BacklogRow> {
  constructor(db: Database) {
    super(db, { name: "backlog", json: ["task"] });
  }

  /** Returns the job. */
  add(task: Task, ordinals: number[]): number {
    const job = (this.db.value<number>("SELECT max(job) FROM backlog") ?? 0) + 1;
    const sorted = ordinals.toSorted((a, b) => a - b);
    let first: number | undefined;
    for (const [at, last] of sorted.entries()) {
      first ??= last;
      if ((sorted[at + 1] ?? Number.POSITIVE_INFINITY) <= last + 1) continue;
      this.insert({ job, task, first, last });
      first = undefined;
    }
    return job;
  }

  /** The next ordinal of this job or a later one. The newest job goes first, and in it parents before their children. */
  next(job = 0): number | null {
    return this.db.value("SELECT first FROM backlog WHERE job >= ? ORDER BY job DESC, first LIMIT 1", job);
  }

  /** Removes and returns one node's tasks, the oldest first. */
  take(ordinal: number): Task[] {
    const rows = this.where("first <= ? AND last >= ? ORDER BY +job", ordinal, ordinal);
    for (const row of rows) {
      const { id, ...range } = row;
      if (range.first < ordinal) this.insert({ ...range, last: ordinal - 1 });
      if (ordinal < range.last) this.update(row, { first: ordinal + 1 });
      else this.remove(id);
    }
    return rows.map(({ task }) => task);
  }

  has(task: Task): boolean {
    return this.first("task = ?", JSON.stringify(task)) !== null;
  }
}
