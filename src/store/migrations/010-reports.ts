export const reports = `
ALTER TABLE turns ADD COLUMN model TEXT;
ALTER TABLE turns ADD COLUMN stopped_processes TEXT;
UPDATE agents SET settings = json_patch(settings, '{"keep_processes": false}');
CREATE TABLE kept (
  id TEXT PRIMARY KEY,
  agent_id TEXT NOT NULL
) STRICT;
`;
