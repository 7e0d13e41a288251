// None of these refers to agents: a row must outlive its agent's removal until its processes are gone.
export const panes = `
CREATE TABLE panes (
  id TEXT PRIMARY KEY,
  agent_id TEXT NOT NULL UNIQUE,
  label TEXT NOT NULL,
  place TEXT NOT NULL,
  terminal TEXT,
  location TEXT,
  workspace TEXT,
  fingerprint TEXT NOT NULL,
  progress TEXT,
  typed_to INTEGER NOT NULL DEFAULT 0,
  closing INTEGER NOT NULL DEFAULT 0,
  due_at INTEGER
) STRICT;
CREATE INDEX panes_to_tend ON panes (due_at) WHERE due_at IS NOT NULL;

CREATE TABLE husks (
  id TEXT PRIMARY KEY,
  label TEXT NOT NULL,
  place TEXT NOT NULL,
  location TEXT NOT NULL
) STRICT;

CREATE TABLE attachments (
  id TEXT PRIMARY KEY,
  agent_id TEXT NOT NULL,
  exclusive INTEGER NOT NULL
) STRICT;
CREATE INDEX attachments_by_agent ON attachments (agent_id);
`;
