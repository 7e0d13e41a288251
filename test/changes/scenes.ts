import type { Changes } from "../../src/contract/changes.js";

/** Shell that commits all files, in a new repository if need be. */
export const COMMIT =
  "git init -q && git add -A && git -c user.name=a -c user.email=a@b commit -q --allow-empty -m next";

/** The status and the path of each changed file of a turn or a diff. */
export function listOf({ changes }: { changes: Changes }) {
  return changes.files.map(({ status, path }) => `${status} ${path}`);
}
