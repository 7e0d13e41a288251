// Earlier releases kept only each turn's total, so each turn that may have reached a model becomes one entry.
export const ledger = `
CREATE TABLE ledger (
  attempt_id TEXT NOT NULL,
  turn_id INTEGER NOT NULL,
  at INTEGER NOT NULL,
  path TEXT NOT NULL,
  provider TEXT NOT NULL,
  model TEXT,
  input_tokens INTEGER,
  cached_input_tokens INTEGER,
  output_tokens INTEGER,
  cost_usd REAL,
  unpriced_turns INTEGER NOT NULL
) STRICT;

UPDATE turns SET usage = json_set(usage, '$.unpriced_turns',
  usage ->> 'cost_usd' IS NULL AND (delivery != 'not_sent' OR requests > 0));

DROP TRIGGER events_are_append_only;
UPDATE events SET data = json_set(data, '$.unpriced_turns', data ->> 'cost_usd' IS NULL) WHERE type = 'usage';
CREATE TRIGGER events_are_append_only BEFORE UPDATE ON events
BEGIN SELECT RAISE(ABORT, 'events are append-only'); END;

INSERT INTO ledger
SELECT 'turn ' || turns.id, turns.id, coalesce(delivered_at, started_at, turns.created_at), path, provider,
  coalesce(turns.model, reported_model, settings ->> 'model'), usage ->> 'input_tokens', usage ->> 'cached_input_tokens',
  usage ->> 'output_tokens', usage ->> 'cost_usd', usage ->> 'unpriced_turns'
FROM turns JOIN agent_nodes ON agent_nodes.id = agent_id
WHERE delivery != 'not_sent' OR requests > 0
ORDER BY turns.id;

CREATE INDEX ledger_by_attempt ON ledger (attempt_id);
CREATE INDEX ledger_by_time ON ledger (at);
`;
