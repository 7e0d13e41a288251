export const outages = `
ALTER TABLE turns ADD COLUMN transient_retries INTEGER NOT NULL DEFAULT 0;
ALTER TABLE turns ADD COLUMN waits_for TEXT;
UPDATE turns SET waits_for = 'limit' WHERE not_before IS NOT NULL;

CREATE TABLE quotas (
  id TEXT PRIMARY KEY,
  provider TEXT NOT NULL,
  windows TEXT NOT NULL,
  limits TEXT NOT NULL,
  seen_at INTEGER NOT NULL
) STRICT;
`;
