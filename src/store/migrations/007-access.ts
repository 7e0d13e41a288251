/** An agent keeps its mode. Below `bypass` it now has no more than its cwd, as a new one would. */
export const access = `
UPDATE agents SET settings = json_patch(
  settings, '{"add_dirs": [], "network": false, "allow_hosts": [], "trust_project": false}'
);
`;
