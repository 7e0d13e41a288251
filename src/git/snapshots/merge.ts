import { type Edit, isSame, type Version } from "../../contract/changes.js";
import { realPathOf } from "../../os/files.js";
import { isUnreadable, readFiles, versionOf } from "./files.js";
import type { Objects } from "./objects.js";

/** Files by byte path. Null is a place with no file. */
export type State = Map<string, Version | null>;

/**
 * Applies edits to `state`. A file that is no longer as an edit found it is merged with that edit, line by line.
 * Gives what it did to the state, and the edits that don't merge.
 */
export async function mergeEdits(
  objects: Objects,
  state: State,
  edits: Edit[],
): Promise<Record<"made" | "conflicts", Edit[]>> {
  const [made, conflicts]: [Edit[], Edit[]] = [[], []];
  for (const edit of edits) {
    const now = state.get(edit.path) ?? null;
    const after = await merge(objects, now, edit);
    if (after === "conflict") conflicts.push(edit);
    else if (!isSame(now, after)) {
      made.push({ path: edit.path, before: now, after });
      state.set(edit.path, after);
    }
  }
  return { made, conflicts };
}

export function editsBetween(before: State, after: State): Edit[] {
  return [...after.keys()]
    .sort()
    .map((path) => ({ path, before: before.get(path) ?? null, after: after.get(path) ?? null }))
    .filter((edit) => !isSame(edit.before, edit.after));
}

async function merge(
  objects: Objects,
  now: Version | null,
  { before, after }: Edit,
): Promise<Version | null | "conflict"> {
  if (isSame(now, before) || isSame(now, after)) return after;
  if (!now || !before || !after || isUnreadable(now)) return "conflict";
  if ([now, before, after].some(({ mode }) => mode === "120000")) return "conflict";
  const mode = now.mode === before.mode ? after.mode : now.mode;
  if (now.oid === before.oid) return { ...now, mode, oid: after.oid };
  if (after.oid === before.oid || after.oid === now.oid) return { ...now, mode };
  const folder = await objects.writeOut([now, before, after]);
  if ((await objects.git.with({ cwd: folder }).attempt(["merge-file", "--quiet", "0", "1", "2"])) === null)
    return "conflict";
  const merged = versionOf((await readFiles(objects, realPathOf(folder), ["0"])).get("0"));
  return merged ? { ...now, mode, oid: merged.oid } : "conflict";
}
