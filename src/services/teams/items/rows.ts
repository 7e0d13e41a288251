import { clip } from "../../../contract/clip.js";
import { messageOf } from "../../../contract/errors.js";
import { keyFor } from "../template.js";
import { AS_LINES, COMMENT, isId, listError, opensCell } from "./list.js";

// The ways in which a table is written, each cut into rows of cells.

export interface Row {
  line: number;
  /** Trimmed, and without the empty ones at the end. */
  cells: string[];
}

/** Below a header, or around a table: in Markdown, and as psql, mysql and sqlite draw one. */
const RULE = /^(?=.*[|+\u253c\u252c\u2534])(?=.*(-|\u2500))[\s|+:=\u2500-\u254b-]+$/;
const BAR = /(?<!\\)[|\u2502]/;
/** The header of docker, kubectl and their like. */
const CAPITALS = /^[A-Z][A-Z\d()%/_-]+( [A-Z\d()%/_-]+)*( {2,}[A-Z][A-Z\d()%/_-]+( [A-Z\d()%/_-]+)*)+ *$/;

/** A table that is drawn with bars and rules, or set in columns. Its first row is its header. */
export function drawnRows(text: string): Row[] | undefined {
  const lines = text.split("\n").map((whole, at) => ({ whole, line: at + 1 }));
  const filled = lines.filter(({ whole }) => whole.trim() !== "" && !COMMENT.test(whole));
  const isRule = ({ whole }: { whole: string }): boolean => whole.length < 10_000 && RULE.test(whole);
  const header = filled.findIndex(({ whole }, at) => BAR.test(whole) && isRule(filled[at + 1] ?? { whole: "" }));
  const above = filled.slice(0, header).map(({ whole }) => whole);
  if (header !== -1 && header < 10 && !opensCell(above.join("\n"))) {
    const rows = filled.filter((line) => !isRule(line) && !/^\(\d+ rows?\)$|^\d+ rows? in set/.test(line.whole));
    const stray = rows.find(({ whole }) => !BAR.test(whole));
    if (stray)
      throw listError(`line ${stray.line} is no row of its table`, `Give only the table. ${AS_LINES}`, stray.line);
    return rows.flatMap(({ whole, line }) => rowOf(line, betweenBars(whole)));
  }
  const heading = filled[0]?.whole ?? "";
  if (!CAPITALS.test(heading) || heading.split(" ").some(isId)) return undefined;
  const starts = [0, ...[...heading.matchAll(/ {2}(?=\S)/g)].map(({ index }) => index + 2)];
  return filled.flatMap(({ whole, line }) => {
    if (starts.some((start) => start > 0 && /\S/.test(whole.charAt(start - 1))))
      throw listError(`line ${line} doesn't keep to the columns of its header`, `Give CSV or JSON. ${AS_LINES}`, line);
    const cells = starts.map((start, at) => whole.slice(start, starts[at + 1]));
    return rowOf(line, cells);
  });
}

function betweenBars(line: string): string[] {
  const cells = line.trimEnd().replace(/^\s*[|\u2502]/, "");
  return cells.split(BAR).map((cell) => cell.replaceAll("\\|", "|").replace(/^\s*`([^`]+)`\s*$/, "$1"));
}

/** CSV and its like, up to `most` rows. */
export async function delimitedRows(text: string, delimiter: string, most?: number): Promise<Row[]> {
  const { parse } = await import("csv-parse/sync");
  const read = (quote: string | false): Row[] => {
    const rows: Row[] = [];
    parse(text, {
      delimiter,
      quote,
      to: most,
      trim: true,
      relax_column_count: true,
      relax_quotes: true,
      skip_empty_lines: true,
      on_record: (cells: string[], { lines }) => {
        rows.push(...rowOf(lines, cells));
        return cells;
      },
    });
    return rows;
  };
  try {
    return read('"');
  } catch (thrown) {
    // Tools that print tabs quote nothing. A fault in a sample of the rows shows when all are read.
    if (delimiter === "\t" || most) return read(false);
    throw listError(`it is not valid CSV: ${clip(messageOf(thrown))}`, `Mend its quotes. ${AS_LINES}`);
  }
}

/** None for a row that is blank, or a comment. */
function rowOf(line: number, given: string[]): Row[] {
  // Excel keeps the zeros of ="007".
  const cells = given.map((cell) => cell.trim().replace(/^="(.*)"$/, "$1"));
  while (cells.at(-1) === "") cells.pop();
  const isNote = cells.length === 1 && /^# /.test(cells[0] ?? "");
  return isNote || cells.every((cell) => /^-*$/.test(cell)) ? [] : [{ line, cells }];
}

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
