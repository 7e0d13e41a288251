/** What a run's agents sent to `main` in the last day, and no one has read, goes to that run, which may yet wait for it. */
export const mailboxes = `
ALTER TABLE inputs ADD COLUMN mailbox_id TEXT REFERENCES runs (id) ON DELETE CASCADE;
ALTER TABLE inputs ADD COLUMN read_by_run INTEGER NOT NULL DEFAULT 0;
CREATE INDEX inputs_by_mailbox ON inputs (mailbox_id, read_by_run) WHERE mailbox_id IS NOT NULL;
ALTER TABLE keys ADD COLUMN letter_ids TEXT;

UPDATE inputs SET mailbox_id = (
  WITH RECURSIVE above (id, distance) AS (
    SELECT parent_id, 1 FROM nodes WHERE nodes.id = inputs.sender_id
    UNION ALL SELECT parent_id, distance + 1 FROM nodes JOIN above USING (id))
  SELECT id FROM above JOIN runs USING (id) ORDER BY distance LIMIT 1)
WHERE agent_id IS NULL AND state = 'pending' AND created_at > unixepoch('now', '-1 day') * 1000;
`;
