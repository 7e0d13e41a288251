import type { Database } from "./database.js";
import { KEPT_TOO_LONG } from "./kept.js";

/** Everything in the store that falls due at a time. */
export class Schedule {
  constructor(private readonly db: Database) {}

  nextDeadline(): number | null {
    return this.db.value(`SELECT min(due) FROM (
      SELECT min(gc_at) AS due FROM agents WHERE gc_at IS NOT NULL
      UNION ALL SELECT min(not_before) FROM turns WHERE not_before IS NOT NULL
      UNION ALL SELECT min(due_at) FROM panes WHERE due_at IS NOT NULL
      UNION ALL SELECT 0 FROM kept WHERE ${KEPT_TOO_LONG}
      UNION ALL SELECT unixepoch() * 1000 FROM backlog
      UNION ALL SELECT min(due_at) FROM timers)`);
  }

  /** Makes the alarm run `orcr tick` at that time, or with null no longer. It is how upper layers ask to be woken. */
  setTimer(id: string, dueAt: number | null): void {
    if (dueAt === null) this.db.run("DELETE FROM timers WHERE id = ?", id);
    else this.db.run("REPLACE INTO timers (id, due_at) VALUES (?, ?)", id, Math.round(dueAt));
  }

  dueTimers(now: number): string[] {
    return this.db.column("SELECT id FROM timers WHERE due_at <= ? ORDER BY due_at", now);
  }
}
