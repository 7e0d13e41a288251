export const trash = `
CREATE TABLE trash (id TEXT PRIMARY KEY, path TEXT NOT NULL) STRICT;
`;
