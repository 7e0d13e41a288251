export const traces = `
CREATE TABLE spans (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  node_id TEXT NOT NULL REFERENCES nodes (id) ON DELETE CASCADE,
  turn_id INTEGER,
  trace_id TEXT NOT NULL,
  span_id TEXT NOT NULL,
  parent_span_id TEXT,
  sampled INTEGER NOT NULL,
  collector TEXT,
  started_at INTEGER NOT NULL,
  ended_at INTEGER,
  status TEXT,
  error_code TEXT
) STRICT;
CREATE INDEX spans_by_node ON spans (node_id);
CREATE INDEX spans_to_export ON spans (collector, ended_at) WHERE collector IS NOT NULL;

ALTER TABLE inputs ADD COLUMN traceparent TEXT;
`;
