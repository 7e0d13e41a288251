import type { ConfigFile } from "../config/schema.js";
import type { ProcessId } from "../os/processes/table.js";
import type { Database } from "./database.js";

export interface Alarm extends ProcessId {
  due_at: number;
}

interface MetaValues {
  /** The config that a verb last read without fault. */
  config: ConfigFile;
  alarm: Alarm;
  /** Changes that are made in slices pause until this time, so that other writers get in. */
  gap_until: number;
  /** When a process last worked on the backlog and had more to do. */
  backlog_worked_at: number;
}

/** The store's single values. */
export class Meta {
  constructor(private readonly db: Database) {}

  get<Key extends keyof MetaValues>(key: Key): MetaValues[Key] | null {
    return JSON.parse(this.db.value<string>("SELECT value FROM meta WHERE key = ?", key) ?? "null");
  }

  set<Key extends keyof MetaValues>(key: Key, value: MetaValues[Key] | null): void {
    this.db.run("REPLACE INTO meta (key, value) VALUES (?, ?)", key, JSON.stringify(value));
  }
}
