import type { Entry } from "../../../services/tree/entries.js";
import { arrange, type Row, rowsAbove } from "../../../services/tree/rows.js";

/** The tree as a person has arranged it: filtered, folded, scrolled, and with one row selected. */
export class Outline {
  entries: Entry[] = [];
  /** Those that pass the filter, and the rows above them. */
  rows: Row[] = [];
  /** Of those, the ones that no fold hides. */
  visible: Row[] = [];
  filter = "";
  /** How many rows the last page had room for. */
  pageHeight = 1;
  private readonly folded = new Set<string>();
  private at = 0;
  private top = 0;

  get selected(): Row | undefined {
    return this.visible[this.at];
  }

  get position(): number {
    return this.at + 1;
  }

  update(entries: Entry[]): void {
    this.entries = entries;
    this.rows = arrange(entries);
    if (this.filter !== "") {
      const kept = new Set(this.matches().flatMap((row) => [row, ...rowsAbove(row)]));
      this.rows = this.rows.filter((row) => kept.has(row));
      for (const row of this.rows) row.below = row.below.filter((one) => kept.has(one));
    }
    this.arrange(this.selected?.key);
  }

  /** Unfolds the rows that match, and selects the first. */
  setFilter(filter: string): void {
    this.filter = filter;
    this.update(this.entries);
    const matches = filter === "" ? [] : this.matches();
    for (const row of matches.slice(1)) this.unfoldAbove(row);
    if (matches[0]) this.select(matches[0]);
  }

  move(by: number): void {
    this.at = Math.max(Math.min(this.at + by, this.visible.length - 1), 0);
  }

  /** Opens whatever hides the row. */
  select(row: Row): void {
    this.unfoldAbove(row);
    this.arrange(row.key);
  }

  /** Selects the next such row, going round. False if there is none. */
  selectNext(isWanted: (entry: Entry) => boolean): boolean {
    const after = this.rows.indexOf(this.selected as Row) + 1;
    const found = [...this.rows.slice(after), ...this.rows.slice(0, after)].find(
      ({ entry }) => entry && isWanted(entry),
    );
    if (found) this.select(found);
    return found !== undefined;
  }

  isFolded(row: Row): boolean {
    return row.below.length > 0 && this.folded.has(row.key);
  }

  fold(rows: Row[], folded: boolean): void {
    for (const { key, below } of rows) if (below.length > 0) this.folded[folded ? "add" : "delete"](key);
    const { selected } = this;
    const outermost = selected && rowsAbove(selected).findLast((row) => this.isFolded(row));
    this.arrange((outermost ?? selected)?.key);
  }

  /** The rows that fit, scrolled no further than it takes to show the selection. */
  page(height: number): Row[] {
    this.pageHeight = height;
    const lowest = Math.min(this.at, Math.max(this.visible.length - height, 0));
    this.top = Math.min(Math.max(this.top, this.at - height + 1), lowest);
    return this.visible.slice(this.top, this.top + height);
  }

  /** The selection's parent and children by the key of their row, or of the fold that hides them. */
  relatives(): Map<string, "parent" | "child"> {
    const own = this.selected?.entry;
    const relatives = new Map<string, "parent" | "child">();
    if (!own) return relatives;
    for (const row of this.rows) {
      const relation = row.key === own.parent?.id ? "parent" : row.entry?.parent?.id === own.id ? "child" : null;
      if (relation) relatives.set((rowsAbove(row).findLast((above) => this.isFolded(above)) ?? row).key, relation);
    }
    return relatives;
  }

  private matches(): Row[] {
    const words = this.filter.toLowerCase().split(" ");
    return this.rows.filter(({ entry }) => entry && mentions(entry, words));
  }

  private unfoldAbove(row: Row): void {
    for (const { key } of rowsAbove(row)) this.folded.delete(key);
  }

  /** The selection stays with its row, wherever that goes. If the row has gone, it keeps its place. */
  private arrange(key: string | undefined): void {
    this.visible = this.rows.filter((row) => !rowsAbove(row).some((above) => this.isFolded(above)));
    const at = this.visible.findIndex((row) => row.key === key);
    this.move(at === -1 ? 0 : at - this.at);
  }
}

function mentions({ path, status, provider, activity, task }: Entry, words: string[]): boolean {
  const text = [path, status, provider, activity, task].join(" ").toLowerCase();
  return words.every((word) => text.includes(word));
}
