// The two timers repeated what the tables of runs and loops say.
export const vault = `
CREATE TABLE vault_changes (id INTEGER PRIMARY KEY AUTOINCREMENT, name TEXT NOT NULL UNIQUE, removed INTEGER NOT NULL) STRICT;
DELETE FROM timers WHERE id IN ('runs', 'loops');
`;
