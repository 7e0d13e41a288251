export const runs = `
CREATE TABLE runs (
  id TEXT PRIMARY KEY REFERENCES nodes (id) ON DELETE CASCADE,
  loop TEXT,
  due_at INTEGER,
  status TEXT NOT NULL,
  command TEXT NOT NULL,
  cwd TEXT NOT NULL,
  env_file TEXT,
  timeout_ms INTEGER,
  max_agents INTEGER,
  budget_id TEXT,
  execution INTEGER NOT NULL DEFAULT 0,
  launch TEXT,
  launches INTEGER NOT NULL DEFAULT 0,
  launched_at INTEGER,
  pid INTEGER,
  started_at INTEGER,
  stopped_at INTEGER,
  exit_code INTEGER,
  error TEXT,
  CHECK (status != 'running' OR launch IS NOT NULL)
) STRICT;
CREATE INDEX supervised_runs ON runs (launch) WHERE launch IS NOT NULL;
CREATE INDEX runs_by_loop ON runs (loop, status) WHERE loop IS NOT NULL;

CREATE VIEW run_nodes AS
SELECT runs.*, nodes.ordinal, nodes.kind, nodes.path, nodes.parent_id, nodes.depth, nodes.detached,
  nodes.budget_ids, nodes.loop_data_dir, nodes.created_at, nodes.ended_at
FROM nodes JOIN runs ON runs.id = nodes.id;

ALTER TABLE keys ADD COLUMN node_id TEXT REFERENCES nodes (id) ON DELETE CASCADE;
ALTER TABLE keys ADD COLUMN run_id TEXT REFERENCES runs (id) ON DELETE CASCADE;
ALTER TABLE keys ADD COLUMN execution INTEGER;
ALTER TABLE keys ADD COLUMN reached_at INTEGER;
ALTER TABLE keys ADD COLUMN occurrence INTEGER;
CREATE INDEX keys_by_node ON keys (node_id) WHERE node_id IS NOT NULL;
CREATE INDEX steps ON keys (run_id, request, occurrence) WHERE run_id IS NOT NULL;

CREATE TABLE loops (
  id TEXT PRIMARY KEY,
  name TEXT NOT NULL UNIQUE,
  status TEXT NOT NULL,
  cron TEXT,
  once_at INTEGER,
  tz TEXT NOT NULL,
  overlap TEXT NOT NULL,
  command TEXT NOT NULL,
  cwd TEXT NOT NULL,
  env_file TEXT,
  limits TEXT NOT NULL,
  next_at INTEGER,
  skipped INTEGER NOT NULL DEFAULT 0,
  created_at INTEGER NOT NULL,
  CHECK ((cron IS NULL) != (once_at IS NULL)),
  CHECK ((status = 'active') = (next_at IS NOT NULL))
) STRICT;
`;
