const workItems = `
CREATE TABLE work_items (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  scope TEXT NOT NULL,
  run_id TEXT REFERENCES nodes (id) ON DELETE CASCADE,
  title TEXT NOT NULL,
  note TEXT,
  set_status TEXT NOT NULL,
  created_at INTEGER NOT NULL
) STRICT;
CREATE INDEX work_items_by_scope ON work_items (scope);
CREATE INDEX work_items_by_run ON work_items (run_id) WHERE run_id IS NOT NULL;

CREATE TABLE work_turns (
  item_id INTEGER NOT NULL REFERENCES work_items (id) ON DELETE CASCADE,
  turn_id INTEGER NOT NULL,
  last_status TEXT,
  PRIMARY KEY (item_id, turn_id)
) STRICT;
CREATE INDEX work_turns_by_turn ON work_turns (turn_id);
CREATE TRIGGER work_outlasts_its_turn BEFORE DELETE ON turns
BEGIN UPDATE work_turns SET last_status = OLD.status WHERE turn_id = OLD.id; END;

CREATE VIEW checklist AS
SELECT work_items.*, coalesce((
  SELECT CASE
    WHEN max(coalesce(status, last_status) IN ('queued', 'running')) THEN 'in_progress'
    WHEN min(coalesce(status, last_status) = 'completed') THEN 'completed'
    WHEN count(*) THEN 'blocked' END
  FROM work_turns LEFT JOIN turns ON turns.id = turn_id WHERE item_id = work_items.id), set_status) AS status
FROM work_items;
`;

const teams = `
CREATE TABLE teams (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  concurrency INTEGER,
  fail_fast INTEGER NOT NULL,
  budget_ids TEXT NOT NULL
) STRICT;

ALTER TABLE turns ADD COLUMN team_id INTEGER;
ALTER TABLE turns ADD COLUMN held INTEGER NOT NULL DEFAULT 0;
CREATE INDEX turns_by_team ON turns (team_id, status, held) WHERE team_id IS NOT NULL;
DROP INDEX queued_turns;
CREATE INDEX queued_turns ON turns (id) WHERE status = 'queued' AND held = 0;
`;

export const checklist = workItems + teams;
