import { type Edit, isSame } from "../../contract/changes.js";

/** An edit, with the times of the two snapshots that it lies between. */
export type TimedEdit = Edit & { from: number; to: number };

/**
 * Puts the edits of several agents to one folder in the order in which they were made. Turns that ran at once each saw
 * the others' work on a file, so theirs become one edit: from what the first found, to what the last left.
 */
export function inTimeOrder(edits: TimedEdit[]): Edit[] {
  const ordered: TimedEdit[] = [];
  const newest = new Map<string, TimedEdit>();
  for (const edit of edits.toSorted((a, b) => a.from - b.from)) {
    const last = newest.get(edit.path);
    // A turn that lay blocked may end long after it was measured. An edit that starts from its result came later.
    if (last && edit.from < last.to && !isSame(last.after, edit.before)) {
      if (edit.to > last.to) Object.assign(last, { after: edit.after, to: edit.to });
      continue;
    }
    const own = { ...edit };
    ordered.push(own);
    newest.set(edit.path, own);
  }
  return ordered;
}
