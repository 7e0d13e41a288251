// Paths are indexed by their last segment for patterns such as */NAME. The expression is `NAME` in clauses.ts.
export const indexes = `
CREATE INDEX nodes_by_name ON nodes (substr(path, length(rtrim(path, replace(path, '/', ''))) + 1), path);
CREATE INDEX run_ordinals ON nodes (ordinal) WHERE kind = 'run';
CREATE INDEX agents_by_session ON agents (session_id) WHERE session_id IS NOT NULL;
CREATE INDEX ledger_by_name ON ledger (substr(path, length(rtrim(path, replace(path, '/', ''))) + 1), path);
CREATE INDEX ledger_by_path ON ledger (path, at);
CREATE INDEX backlog_by_job ON backlog (job DESC, first);
CREATE INDEX backlog_by_first ON backlog (first, last);
CREATE INDEX steps_by_execution ON keys (run_id, request, execution, occurrence) WHERE run_id IS NOT NULL;
CREATE INDEX steps_without_terms ON keys (run_id, request) WHERE terms IS NULL;
`;
