import { directoryOf } from "../../contract/path.js";
import type { Entry } from "./entries.js";

/** One line of the tree: an entry, or a folder that only leads to some. */
export interface Row {
  /** Stays the same from one reading to the next: the entry's id, or the folder's path and a slash. */
  key: string;
  path: string;
  entry: Entry | null;
  above: Row | null;
  below: Row[];
}

/** Gives each entry one row, at its path, in the order of listing. Who started whom has no effect on it. */
export function arrange(entries: Entry[]): Row[] {
  const rows: Row[] = [];
  const rowAtPath = new Map<string, Row>();
  const add = (path: string, entry: Entry | null): Row => {
    const directory = directoryOf(path);
    const above = directory === "" ? null : (rowAtPath.get(directory) ?? add(directory, null));
    const row: Row = { key: entry?.id ?? `${path}/`, path, entry, above, below: [] };
    above?.below.push(row);
    rowAtPath.set(path, row);
    rows.push(row);
    return row;
  };
  // Where entries share a path, the live or newest one comes last, and so gets the rows below that path.
  const liveLast = entries.toSorted((a, b) => Number(a.live) - Number(b.live) || a.createdAt - b.createdAt);
  for (const entry of byPath(liveLast)) add(entry.path, entry);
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

/** The box-drawing prefix that joins a row to the one above it. */
export function guides(row: Row): string {
  const [own, ...outer] = [row, ...rowsAbove(row)].flatMap((one) =>
    one.above ? [one.above.below.at(-1) === one] : [],
  );
  if (own === undefined) return "";
  return [...outer.reverse().map((last) => (last ? "   " : "│  ")), own ? "└─ " : "├─ "].join("");
}

/** Sorts as a tree lists: a folder's contents stay together, and file_2 comes before file_10. Ties keep their order. */
export function byPath<Item extends { path: string }>(items: Item[]): Item[] {
  return items
    .map((item) => ({ item, key: item.path.replaceAll("/", " ").replace(/\d+/g, (digits) => rank(digits)) }))
    .sort((a, b) => (a.key === b.key ? 0 : a.key < b.key ? -1 : 1))
    .map(({ item }) => item);
}

function rank(digits: string): string {
  return String(digits.length).padStart(2, "0") + digits;
}
