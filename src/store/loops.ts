import type { Loop } from "../contract/loop.js";
import type { Database } from "./database.js";
import { Table } from "./table.js";

type Shown = Omit<Loop, "once_at" | "next_at" | "created_at" | "data_dir" | "last_run">;

export interface LoopRow extends Shown {
  once_at: number | null;
  /** Set while it is active. Moving it on and starting the run are one transaction, so a time fires once. */
  next_at: number | null;
  created_at: number;
  /** How many hooks led to it. */
  hook_depth: number;
}

export class Loops extends Table<LoopRow> {
  constructor(db: Database) {
    super(db, { name: "loops", json: ["command", "limits"] });
  }

  named(name: string): LoopRow | null {
    return this.first("name = ?", name);
  }

  /** By name. */
  list(): LoopRow[] {
    return this.where("1 ORDER BY name");
  }

  due(now: number): LoopRow[] {
    return this.where("next_at <= ? ORDER BY next_at", now);
  }
}
