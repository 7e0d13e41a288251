import type { Database } from "./database.js";
import { KEPT_TOO_LONG } from "./kept.js";

/** Everything in the store that falls due at a time. */
export class Schedule {
  constructor(private readonly db: Database) {}

  /** A backlog, or a change to the vault that a crash has left unfinished, is due at once. */
  nextDeadline(now: number): number | null {
    return this.db.value(
      `SELECT min(due) FROM (
      SELECT min(gc_at) AS due FROM agents WHERE gc_at IS NOT NULL
      UNION ALL SELECT min(not_before) FROM turns WHERE not_before IS NOT NULL
      UNION ALL SELECT min(due_at) FROM panes WHERE due_at IS NOT NULL
      UNION ALL SELECT 0 FROM kept WHERE ${KEPT_TOO_LONG}
      UNION ALL SELECT ? FROM backlog
      UNION ALL SELECT ? FROM vault_changes
      UNION ALL SELECT min(next_at) FROM loops
      UNION ALL SELECT min(due_at) FROM timers)`,
      now,
      now,
    );
  }

  /** Makes the alarm run `orcr tick` at that time, or with null no longer. */
  setTimer(id: string, dueAt: number | null): void {
    if (dueAt === null) this.db.run("DELETE FROM timers WHERE id = ?", id);
    else this.db.run("REPLACE INTO timers (id, due_at) VALUES (?, ?)", id, Math.round(dueAt));
  }

  dueTimers(now: number): string[] {
    return this.db.column("SELECT id FROM timers WHERE due_at <= ? ORDER BY due_at", now);
  }
}
