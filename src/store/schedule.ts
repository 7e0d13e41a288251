import type { Database } from "./database.js";

/** Everything in the store that falls due at a time. */
export class Schedule {
  constructor(private readonly db: Database) {}

  nextDeadline(): number | null {
    return this.db.value(`SELECT min(due) FROM (
      SELECT min(gc_at) AS due FROM agents WHERE gc_at IS NOT NULL
      UNION ALL SELECT min(not_before) FROM turns WHERE not_before IS NOT NULL
      UNION ALL SELECT min(due_at) FROM panes WHERE due_at IS NOT NULL
      UNION ALL SELECT min(due_at) FROM timers)`);
  }

  /** Makes the alarm run `orcr tick` at that time. It is how the layers above agents ask to be woken. */
  setTimer(id: string, dueAt: number): void {
    this.db.run("REPLACE INTO timers (id, due_at) VALUES (?, ?)", id, Math.round(dueAt));
  }

  /** Sets the timer, or with null clears it. */
  keepTimer(id: string, dueAt: number | null): void {
    if (dueAt === null) this.clearTimer(id);
    else this.setTimer(id, dueAt);
  }

  clearTimer(id: string): void {
    this.db.run("DELETE FROM timers WHERE id = ?", id);
  }

  dueTimers(now: number): string[] {
    return this.db.column("SELECT id FROM timers WHERE due_at <= ? ORDER BY due_at", now);
  }
}
