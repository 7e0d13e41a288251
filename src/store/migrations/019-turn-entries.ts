export const turnEntries = `
CREATE TABLE turn_entries (
  turn_id INTEGER NOT NULL REFERENCES turns (id) ON DELETE CASCADE,
  list TEXT NOT NULL,
  entry TEXT NOT NULL
) STRICT;
CREATE INDEX entries_by_turn ON turn_entries (turn_id, list);
`;
