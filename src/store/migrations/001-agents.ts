export const agents = `
CREATE TABLE meta (key TEXT PRIMARY KEY, value TEXT NOT NULL) STRICT;

CREATE TABLE nodes (
  ordinal INTEGER PRIMARY KEY AUTOINCREMENT,
  id TEXT NOT NULL UNIQUE,
  kind TEXT NOT NULL,
  path TEXT NOT NULL,
  parent_id TEXT REFERENCES nodes (id) ON DELETE SET NULL,
  depth INTEGER NOT NULL,
  detached INTEGER NOT NULL,
  budget_ids TEXT NOT NULL,
  loop_data_dir TEXT,
  created_at INTEGER NOT NULL,
  ended_at INTEGER
) STRICT;
CREATE UNIQUE INDEX one_live_node_a_path ON nodes (path) WHERE ended_at IS NULL;
CREATE INDEX live_nodes ON nodes (ordinal) WHERE ended_at IS NULL;
CREATE INDEX ended_nodes ON nodes (ended_at) WHERE ended_at IS NOT NULL;
CREATE INDEX nodes_by_path ON nodes (path, ordinal);
CREATE INDEX nodes_by_parent ON nodes (parent_id) WHERE parent_id IS NOT NULL;

CREATE TABLE agents (
  id TEXT PRIMARY KEY REFERENCES nodes (id) ON DELETE CASCADE,
  provider TEXT NOT NULL,
  host TEXT NOT NULL,
  status TEXT NOT NULL,
  exit_reason TEXT,
  session_id TEXT,
  forked_session_id TEXT,
  reported_model TEXT,
  activity TEXT,
  gc_at INTEGER,
  worktree TEXT,
  memo TEXT,
  settings TEXT NOT NULL,
  CHECK ((status = 'ended') = (exit_reason IS NOT NULL))
) STRICT;
CREATE INDEX agents_by_status ON agents (status);
CREATE INDEX agents_to_collect ON agents (gc_at) WHERE gc_at IS NOT NULL;

CREATE VIEW agent_nodes AS
SELECT agents.*, nodes.ordinal, nodes.kind, nodes.path, nodes.parent_id, nodes.depth, nodes.detached,
  nodes.budget_ids, nodes.loop_data_dir, nodes.created_at, nodes.ended_at
FROM nodes JOIN agents ON agents.id = nodes.id;

CREATE TABLE turns (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  agent_id TEXT NOT NULL REFERENCES agents (id) ON DELETE CASCADE,
  number INTEGER NOT NULL,
  status TEXT NOT NULL,
  origin TEXT NOT NULL,
  lender_id INTEGER,
  delivery TEXT NOT NULL DEFAULT 'not_sent',
  native_status TEXT NOT NULL DEFAULT 'unknown',
  semantic_outcome TEXT NOT NULL DEFAULT 'unknown',
  continuity TEXT,
  reports INTEGER NOT NULL DEFAULT 0,
  retries INTEGER NOT NULL DEFAULT 0,
  limit_waits INTEGER NOT NULL DEFAULT 0,
  requests INTEGER NOT NULL DEFAULT 0,
  created_at INTEGER NOT NULL,
  not_before INTEGER,
  started_at INTEGER,
  delivered_at INTEGER,
  stopped_at INTEGER,
  ended_at INTEGER,
  time_left_ms INTEGER,
  deadline_at INTEGER,
  task TEXT NOT NULL,
  usage TEXT NOT NULL,
  files_changed TEXT NOT NULL DEFAULT '[]',
  denied TEXT NOT NULL DEFAULT '[]',
  options TEXT NOT NULL,
  blocked TEXT,
  error TEXT,
  output TEXT,
  text TEXT,
  UNIQUE (agent_id, number),
  CHECK ((status IN ('queued', 'running', 'blocked')) = (ended_at IS NULL))
) STRICT;
CREATE UNIQUE INDEX one_open_turn_an_agent ON turns (agent_id) WHERE ended_at IS NULL;
CREATE INDEX queued_turns ON turns (id) WHERE status = 'queued';
CREATE INDEX running_turns ON turns (lender_id) WHERE status = 'running';
CREATE INDEX deferred_turns ON turns (not_before) WHERE not_before IS NOT NULL;
CREATE TRIGGER first_outcome_is_final BEFORE UPDATE OF status ON turns WHEN OLD.ended_at IS NOT NULL
BEGIN SELECT RAISE(ABORT, 'the first outcome of a turn is final'); END;

CREATE TABLE attempts (
  id TEXT PRIMARY KEY,
  turn_id INTEGER NOT NULL REFERENCES turns (id) ON DELETE CASCADE,
  agent_id TEXT NOT NULL,
  launches INTEGER NOT NULL,
  launched_at INTEGER NOT NULL,
  pid INTEGER,
  outdated INTEGER NOT NULL DEFAULT 0,
  released_at INTEGER,
  closed_at INTEGER
) STRICT;
CREATE UNIQUE INDEX one_open_attempt_an_agent ON attempts (agent_id) WHERE closed_at IS NULL;
CREATE INDEX attempts_by_turn ON attempts (turn_id);

CREATE TABLE inputs (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  agent_id TEXT REFERENCES agents (id) ON DELETE CASCADE,
  turn_id INTEGER,
  kind TEXT NOT NULL,
  state TEXT NOT NULL,
  sender TEXT NOT NULL,
  sender_id TEXT,
  about_turn_id INTEGER,
  steer INTEGER NOT NULL DEFAULT 0,
  raw INTEGER NOT NULL DEFAULT 0,
  reader TEXT,
  created_at INTEGER NOT NULL,
  answer TEXT,
  text TEXT NOT NULL
) STRICT;
CREATE INDEX inputs_by_agent ON inputs (agent_id, state);

CREATE TABLE events (
  cursor INTEGER PRIMARY KEY AUTOINCREMENT,
  agent_id TEXT NOT NULL REFERENCES agents (id) ON DELETE CASCADE,
  seq INTEGER NOT NULL,
  turn_number INTEGER,
  type TEXT NOT NULL,
  at INTEGER NOT NULL,
  data TEXT NOT NULL,
  UNIQUE (agent_id, seq)
) STRICT;
CREATE TRIGGER events_are_append_only BEFORE UPDATE ON events
BEGIN SELECT RAISE(ABORT, 'events are append-only'); END;

CREATE TABLE waits (
  id TEXT NOT NULL,
  waiter_id TEXT NOT NULL REFERENCES nodes (id) ON DELETE CASCADE,
  target_id TEXT NOT NULL,
  tree INTEGER NOT NULL,
  for_mail INTEGER NOT NULL DEFAULT 0,
  PRIMARY KEY (id, target_id)
) STRICT;
CREATE INDEX waits_by_waiter ON waits (waiter_id);

CREATE TABLE receipts (
  turn_id INTEGER NOT NULL REFERENCES turns (id) ON DELETE CASCADE,
  reader TEXT NOT NULL,
  report INTEGER NOT NULL,
  PRIMARY KEY (turn_id, reader)
) STRICT;

CREATE TABLE keys (
  scope TEXT NOT NULL,
  key TEXT NOT NULL,
  request TEXT NOT NULL,
  turn_id INTEGER REFERENCES turns (id) ON DELETE CASCADE,
  input_id INTEGER REFERENCES inputs (id) ON DELETE CASCADE,
  PRIMARY KEY (scope, key)
) STRICT;
CREATE INDEX keys_by_turn ON keys (turn_id);
CREATE INDEX keys_by_input ON keys (input_id);

CREATE TABLE budgets (id TEXT PRIMARY KEY, limit_usd REAL NOT NULL, spent_usd REAL NOT NULL) STRICT;

CREATE TABLE timers (id TEXT PRIMARY KEY, due_at INTEGER NOT NULL) STRICT;
CREATE INDEX timers_by_due ON timers (due_at);
`;
