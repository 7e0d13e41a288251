export const terms = `
ALTER TABLE keys ADD COLUMN terms TEXT;
`;
