export const reports = `
ALTER TABLE turns ADD COLUMN model TEXT;
ALTER TABLE turns ADD COLUMN stopped_processes TEXT;
`;
