import { directoryOf } from "../../contract/path.js";
import type { Entry } from "./entries.js";
import { byPath } from "./order.js";

/** One line of the tree: an entry, or a folder that only leads to some. */
export interface Row {
  /** Stays the same from one reading to the next: the entry's id, or the folder's path and a slash. */
  key: string;
  path: string;
  entry: Entry | null;
  above: Row | null;
  below: Row[];
}

/** Gives each entry one row, at its path, in the order of listing. Lineage moves nothing. */
export function arrange(entries: Entry[]): Row[] {
  const rows: Row[] = [];
  const holders = new Map<string, Row>();
  const add = (path: string, entry: Entry | null): Row => {
    const directory = directoryOf(path);
    const above = directory === "" ? null : (holders.get(directory) ?? add(directory, null));
    const row: Row = { key: entry?.id ?? `${path}/`, path, entry, above, below: [] };
    above?.below.push(row);
    holders.set(path, row);
    rows.push(row);
    return row;
  };
  // Of those that have had one path, the one that it means comes last, and so holds what is below it.
  const byClaim = entries.toSorted((a, b) => Number(a.live) - Number(b.live) || a.createdAt - b.createdAt);
  for (const entry of byPath(byClaim)) add(entry.path, entry);
  return rows;
}

/** Nearest first. */
export function rowsAbove({ above }: Row): Row[] {
  return above ? [above, ...rowsAbove(above)] : [];
}

export function entriesBelow(row: Row): Entry[] {
  return row.below.flatMap((one) => [...(one.entry ? [one.entry] : []), ...entriesBelow(one)]);
}

/** The path of its parent, unless the tree already shows that: as the nearest entry above it. */
export function parentElsewhere(row: Row): string | null {
  const parent = row.entry?.parent;
  if (!parent) return null;
  return rowsAbove(row).find(({ entry }) => entry)?.key === parent.id ? null : parent.path;
}

/** The lines that join a row to the one above it. */
export function guides(row: Row): string {
  const [own, ...outer] = [row, ...rowsAbove(row)].flatMap((one) =>
    one.above ? [one.above.below.at(-1) === one] : [],
  );
  if (own === undefined) return "";
  return [...outer.reverse().map((last) => (last ? "   " : "│  ")), own ? "└─ " : "├─ "].join("");
}
