export const changes = `
ALTER TABLE turns ADD COLUMN changes TEXT;
ALTER TABLE turns ADD COLUMN changes_due INTEGER NOT NULL DEFAULT 0;

CREATE TABLE snapshots (
  id INTEGER PRIMARY KEY REFERENCES turns (id) ON DELETE CASCADE,
  agent_id TEXT NOT NULL,
  number INTEGER NOT NULL,
  folder TEXT NOT NULL,
  open INTEGER NOT NULL DEFAULT 1,
  sharers TEXT NOT NULL DEFAULT '[]',
  wait_id TEXT,
  undone_after INTEGER,
  told_undone INTEGER NOT NULL DEFAULT 0,
  landed INTEGER NOT NULL DEFAULT 0,
  problem TEXT,
  prefix TEXT NOT NULL DEFAULT '',
  edits TEXT,
  undo TEXT
) STRICT;
CREATE INDEX open_snapshots ON snapshots (id) WHERE open;
CREATE INDEX snapshots_by_agent ON snapshots (agent_id);
CREATE INDEX snapshots_by_folder ON snapshots (folder);

INSERT INTO snapshots (id, agent_id, number, folder, problem)
SELECT turns.id, agent_id, number, settings ->> 'cwd', 'The turn began before orcr was upgraded.'
FROM turns JOIN agents ON agents.id = agent_id WHERE ended_at IS NULL AND started_at IS NOT NULL;

CREATE TABLE intents (
  id TEXT PRIMARY KEY,
  agent_id TEXT NOT NULL REFERENCES agents (id) ON DELETE CASCADE,
  plan TEXT NOT NULL
) STRICT;

UPDATE agents SET worktree = json_set(worktree, '$.checkout', NULL, '$.landed', NULL) WHERE worktree IS NOT NULL;
`;
