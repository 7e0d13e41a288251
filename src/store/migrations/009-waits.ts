export const waits = `
ALTER TABLE waits ADD COLUMN between_turns INTEGER NOT NULL DEFAULT 0;
`;
