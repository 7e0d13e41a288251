import { join } from "node:path";
import { type Edit, listPaths } from "../../contract/changes.js";
import { OrcrError } from "../../contract/errors.js";
import type { Owner } from "../../core/turns/worktree.js";
import { fromBytePath } from "../../os/byte-paths.js";
import { requireMayWrite } from "../bounds/caller.js";
import type { Call } from "../runtime/call.js";
import { filtersOf } from "../worktrees/filters.js";
import { providedTo } from "../worktrees/provided.js";
import type { Destination } from "./destination.js";

/** Refuses a landing for what it would do to the branch, also through commits that the agent made itself. */
export async function requireLandable(
  call: Call,
  owner: Owner,
  { git, checkout, filters }: Destination,
  edits: Edit[],
): Promise<void> {
  requireMayWrite(
    call,
    edits.map(({ path }) => join(checkout ?? "/", fromBytePath(path))),
  );
  const copied = new Set(providedTo(owner).copied.map(([path]) => path));
  const copies = edits.flatMap(({ path, before }) => (!before && copied.has(path) ? path : []));
  if (copies.length > 0)
    throw cannotLand(
      "It has committed files that .worktreeinclude copied in",
      copies,
      `Take them out of its commits, in ${owner.worktree.path}.`,
    );
  if (checkout === null || filters.length === 0) return;
  const written = await filtersOf(
    git,
    edits.flatMap(({ path, after }) => (after ? path : [])),
  );
  const filtered = [...written].flatMap(([path, filter]) => (filters.includes(filter) ? path : []));
  if (filtered.length > 0) throw needsOwnFilter(owner, filtered);
}

export function needsOwnFilter({ worktree }: Owner, paths: string[]): OrcrError {
  const hint = `Read the changes, commit them in ${worktree.path}, and merge ${worktree.branch} yourself.`;
  return cannotLand(
    "Its files need a filter of the repository's own, which orcr doesn't run below bypass",
    paths,
    hint,
  );
}

export function cannotLand(why: string, paths: string[], hint: string): OrcrError {
  return new OrcrError("output_invalid", `${why}: ${listPaths(paths.map(fromBytePath))}.`, { hint });
}
