import type { QuotaWindow } from "../contract/session.js";
import type { Database } from "./database.js";
import { Table } from "./table.js";

/** A usage limit that a turn has met. */
export interface KnownLimit {
  /** The `--model` of that turn, since an allowance may be for one model only. */
  model: string | null;
  message: string;
  met_at: number;
  /** The newest turn that had been asked for by then. */
  last_turn_id: number;
  resets_at: number | null;
}

/** What is known of one account's allowance. Its id is a digest of what tells that account from others. */
export interface QuotaRow {
  id: string;
  provider: string;
  windows: QuotaWindow[];
  limits: KnownLimit[];
  /** When the last of those lifts. */
  limited_until: number;
  seen_at: number;
}

export class Quotas extends Table<QuotaRow> {
  constructor(db: Database) {
    super(db, { name: "quotas", json: ["windows", "limits"] });
  }

  anyLimited(provider: string, now: number): boolean {
    return this.first("provider = ? AND limited_until > ?", provider, now) !== null;
  }

  /** Forgets the accounts that nothing has been heard of since that time. */
  expire(before: number): void {
    this.db.run("DELETE FROM quotas WHERE seen_at < ?", before);
  }
}
