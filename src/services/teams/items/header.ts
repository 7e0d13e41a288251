import { keyFor } from "../template.js";
import type { Row } from "./grids.js";
import { isId } from "./list.js";

/** A header is among these many rows, below a title or the details of an export. */
export const SAMPLED_ROWS = 30;

const COMMON_COLUMN =
  /^(\p{L}+[ _])?(id|key|name|file|filename|path|title|url|description|summary|email|number|prompt|question)$/iu;
/** A few words, as a column's name is. */
const NAME = /^(#|[\p{L}_$@#%][\p{L}\p{M}\p{N}_$@#%?()[\]-]*( [\p{L}\p{M}\p{N}_\p{Sc}@#%?()[\]/&-]+){0,3})?$/u;
/** A number, a date, an address or a truth value, which no column is named. */
const VALUE = /^([-+\p{Sc}]?\d[\d\s.,:/%TZ+-]*|\w+:\/\/\S+|[^\s@]+@[^\s@]+|true|false)$/iu;

export function isCommonColumn(cell: string): boolean {
  return !cell.includes(" ") && COMMON_COLUMN.test(cell);
}

export function hasFields({ cells }: Row, fields: string[]): boolean {
  const columns = Object.fromEntries(cells.flatMap((cell) => [cell, cell.split(".")[0]].map((name) => [name, cell])));
  return fields.length > 0 && fields.every((field) => keyFor(columns, field) !== undefined);
}

/** Where the table begins: at the row that has the prompt's fields, or else at the first that is as wide as most. */
export function firstRow(rows: Row[], fields: string[]): number {
  const sample = rows.slice(0, SAMPLED_ROWS);
  const widths = sample.map(({ cells }) => cells.length).filter((width) => width > 1);
  const usual = widths.sort((a, b) => a - b)[Math.floor(widths.length / 2)] ?? 1;
  const named = sample.findIndex((row) => hasFields(row, fields) && row.cells.length > Math.min(usual - 1, 1));
  if (named !== -1) return named;
  const first = sample.findIndex(({ cells }) => cells.length >= usual);
  // Only a title has a single cell. A short row with more may be a header above rows that are too long.
  const common = sample.findIndex(({ cells }) => cells.length > 1 && cells.some(isCommonColumn));
  const startsAtFirst = common === -1 || classifyFirstRow(sample.slice(first)) === "header";
  return Math.max(0, startsAtFirst ? first : Math.min(first, common));
}

/** Guesses whether the first row is a header. `likely` means that only the values below it suggest so. */
export function classifyFirstRow([first, ...rest]: Row[]): "header" | "likely" | "unknown" | "row" {
  const names = first?.cells ?? [];
  const below = (column: number): string[] => rest.map(({ cells }) => cells[column] ?? "").filter(Boolean);
  const others = rest.filter(({ cells }) => cells.join() !== names.join());
  const recurs = (name: string, column: number): boolean => others.some(({ cells }) => cells[column] === name);
  const areNames = names.every((name) => NAME.test(name) && !VALUE.test(name));
  const common = names.filter((name) => COMMON_COLUMN.test(name)).length;
  if (isId(names[0] ?? "") || names.some((name, column) => name !== "" && recurs(name, column))) return "row";
  if (areNames ? common > 0 : common > 1 && NAME.test(names[0] ?? "")) return "header";
  const holdsValues = (column: number): boolean =>
    below(column).filter((cell) => VALUE.test(cell)).length > below(column).length / 2;
  const namesValues =
    !names.some((name) => VALUE.test(name)) && names.some((name, column) => /\p{L}/u.test(name) && holdsValues(column));
  if (!areNames) return namesValues || (common > 0 && NAME.test(names[0] ?? "")) ? "unknown" : "row";
  if (namesValues) return "likely";
  // A single letter is a status, as in git's --name-status.
  return names.some((name) => /^[A-Z]\d*$/.test(name)) ? "row" : "unknown";
}
