import { chmodSync } from "node:fs";
import { OrcrError } from "../contract/errors.js";
import { takeLock } from "../os/locks/lock.js";
import type { Connection } from "../os/sqlite.js";
import { agents } from "./migrations/001-agents.js";
import { panes } from "./migrations/002-panes.js";
import { runs } from "./migrations/003-runs.js";
import { checklist } from "./migrations/004-checklist.js";
import { traces } from "./migrations/005-traces.js";
import { trash } from "./migrations/006-trash.js";
import { access } from "./migrations/007-access.js";
import { secrets } from "./migrations/008-secrets.js";
import { waits } from "./migrations/009-waits.js";
import { reports } from "./migrations/010-reports.js";
import { terms } from "./migrations/011-terms.js";
import { mailboxes } from "./migrations/012-mailboxes.js";
import { backlog } from "./migrations/013-backlog.js";
import { vault } from "./migrations/014-vault.js";
import { changes } from "./migrations/015-changes.js";
import { outages } from "./migrations/016-outages.js";
import { ledger } from "./migrations/017-ledger.js";
import { hooks } from "./migrations/018-hooks.js";
import { turnEntries } from "./migrations/019-turn-entries.js";
import { indexes } from "./migrations/020-indexes.js";

/** A released migration never changes. A new one keeps every table and column, so live runners survive an upgrade. */
const MIGRATIONS = [
  agents,
  panes,
  runs,
  checklist,
  traces,
  trash,
  access,
  secrets,
  waits,
  reports,
  terms,
  mailboxes,
  backlog,
  vault,
  changes,
  outages,
  ledger,
  hooks,
  turnEntries,
  indexes,
];
export const STORE_VERSION = MIGRATIONS.length;

export function migrate(connection: Connection, waitMs: number): void {
  if (versionOf(connection) === STORE_VERSION) return;
  // Two processes that turn WAL on at once fail without waiting for each other.
  const lock = connection.memory ? null : takeLock(`${connection.name}.lock`, waitMs);
  try {
    // A home that the user made may be open to others. SQLite gives its other files the same mode.
    if (!connection.memory) chmodSync(connection.name, 0o600);
    // It lets `prune` shrink the file a little at a time, and can be set only on an empty store.
    connection.pragma("auto_vacuum = INCREMENTAL");
    connection.pragma("journal_mode = WAL");
    const upgrade = connection.transaction(() => {
      for (const migration of MIGRATIONS.slice(versionOf(connection))) {
        if (typeof migration === "string") connection.exec(migration);
        else migration(connection);
      }
      connection.pragma(`user_version = ${STORE_VERSION}`);
    });
    upgrade.immediate();
  } finally {
    lock?.release();
  }
}

function versionOf(connection: Connection): number {
  const version = connection.prepare("PRAGMA user_version").pluck().get() as number;
  if (version <= STORE_VERSION) return version;
  throw new OrcrError("store_unavailable", `${connection.name} was written by a newer orcr. It was left untouched.`, {
    hint: "Upgrade orcr, or set ORCR_HOME to another directory.",
    details: { store_version: version, supported_version: STORE_VERSION },
  });
}
