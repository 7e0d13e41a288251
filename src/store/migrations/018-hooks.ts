import type { Connection } from "../../os/sqlite.js";

export function hooks(connection: Connection): void {
  // A run's hook can fail too, so an event may now belong to any node. This is SQLite's own way to change a foreign
  // key without copying the table.
  connection.unsafeMode(true).exec(`
PRAGMA writable_schema = ON;
UPDATE sqlite_schema SET sql = replace(sql, 'REFERENCES agents', 'REFERENCES nodes') WHERE name = 'events';
PRAGMA writable_schema = RESET;
`);
  connection.unsafeMode(false).exec(`
CREATE TABLE hooks (
  ordinal INTEGER PRIMARY KEY,
  id TEXT NOT NULL UNIQUE,
  name TEXT NOT NULL,
  node_id TEXT NOT NULL,
  turn_id INTEGER,
  depth INTEGER NOT NULL,
  variables TEXT NOT NULL,
  state TEXT NOT NULL,
  launches INTEGER NOT NULL DEFAULT 0,
  launched_at INTEGER,
  pid INTEGER,
  deadline_at INTEGER,
  envelope TEXT
) STRICT;
CREATE INDEX hooks_by_state ON hooks (state, name);
CREATE INDEX hooks_by_node ON hooks (node_id);

ALTER TABLE turns ADD COLUMN hook_depth INTEGER NOT NULL DEFAULT 0;
ALTER TABLE inputs ADD COLUMN hook_depth INTEGER NOT NULL DEFAULT 0;
ALTER TABLE runs ADD COLUMN hook_depth INTEGER NOT NULL DEFAULT 0;
ALTER TABLE loops ADD COLUMN hook_depth INTEGER NOT NULL DEFAULT 0;
`);
}
