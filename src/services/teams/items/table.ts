import { clip } from "../../../contract/clip.js";
import { keyFor } from "../template.js";
import { AS_LINES, type List, listError } from "./list.js";
import {
  classifyFirstRow,
  delimitedRows,
  drawnRows,
  firstRow,
  hasFields,
  isCommonColumn,
  type Row,
  SAMPLED_ROWS,
} from "./rows.js";

const SEP_LINE = /^"?sep=(.)"?[,;\t]*(?=\n)/i;
const TABLE_LABEL = /^(csv|tsv|tab)$/;
/** How many title rows may precede a table that has fewer rows than that. */
const TITLE_ROWS = 5;
const CHOICE =
  "Pass --items-format table if it is a header, rows if it is not, or lines to take each line as it is. " +
  "Or name a column in the prompt, as {item.COLUMN}.";

/** A table's rows, keyed by its header. Undefined for a text that is no table, or whose lines are its items. */
export async function readTable(list: List): Promise<unknown[] | undefined> {
  const { format, fields, label } = list;
  const drawn = drawnRows(list.text);
  if (drawn) return format === "rows" ? drawn.map(({ cells }) => cells) : toRecords(drawn, list);

  const separator = SEP_LINE.exec(list.text)?.[1];
  const text = list.text.replace(SEP_LINE, "");
  const isDeclared = Boolean(format ?? separator) || fields.length > 0 || TABLE_LABEL.test(label);
  // Plain lines don't pay for the parser.
  if (!isDeclared && !/[\t,;]/.test(text)) return undefined;
  const { delimiter, sample } = await bestReading(text, separator ?? (isDeclared ? "\t;,|" : "\t;,"), fields);
  const start = firstRow(sample, fields);
  if (!isDeclared && !looksLikeTable(sample, start, text, delimiter)) return undefined;
  if (format === "rows") return padRows(await delimitedRows(text, delimiter));
  if (!format && !hasHeader(sample.slice(start), list)) return undefined;
  const rows = await delimitedRows(text, delimiter);
  if (start > 0) list.warn(`The item list's header is on line ${rows[start]?.line}. What is above it was left out.`);
  return toRecords(rows.slice(start), list);
}

/** The delimiter that yields a header, and then the most rows of the same width. */
async function bestReading(
  text: string,
  delimiters: string,
  fields: string[],
): Promise<{ delimiter: string; sample: Row[] }> {
  let best = { delimiter: ",", sample: [] as Row[], score: -1 };
  for (const delimiter of delimiters) {
    const sample = await delimitedRows(text, delimiter, SAMPLED_ROWS);
    const table = sample.slice(firstRow(sample, fields));
    const [first = { line: 0, cells: [] }] = table;
    const width = first.cells.length;
    const even = table.filter(({ cells }) => cells.length <= width && cells.length > 1).length;
    // One column may end each row with its delimiter, or have other delimiters in its cells.
    const single = width === 1 && first.cells[0]?.match(/[\t,;]/) === null ? 0.5 : 0;
    const isHeader = hasFields(first, fields) || (width > 1 && classifyFirstRow(table) === "header");
    const score = (isHeader ? SAMPLED_ROWS + 1 : 0) + even + single + width / 10_000;
    if (score > best.score) best = { delimiter, sample, score };
  }
  return best;
}

/** Whether the table's first row is its header. If not, its lines are the items. */
function hasHeader(table: Row[], { fields, label, warn }: List): boolean {
  const [first] = table;
  if (!first) return false;
  // A field that it lacks will be refused, with a hint that names its columns.
  if (fields.some((field) => hasFields(first, [field]))) return true;
  const verdict = classifyFirstRow(table);
  const hasColumns = first.cells.length > 1;
  if (fields.length > 0) return hasColumns && verdict !== "row" && !fields.every((field) => /^\d+$/.test(field));
  // Prose such as "Fix name,then test" also ends in a common column name, so that alone is not enough.
  if (verdict === "header" && (first.cells.some(isCommonColumn) || TABLE_LABEL.test(label))) return true;
  if (verdict === "row") {
    warn("The item list has no header, so each line is an item. --items-format rows gives its cells.");
    return false;
  }
  if (verdict !== "unknown" && hasColumns) {
    warn(`Line ${first.line} of the item list was taken as its header. If it is a row, pass --items-format rows.`);
    return true;
  }
  throw undecided(first);
}

function undecided({ line, cells }: Row): Error {
  const shown = clip(cells.join(", "), 80);
  return listError(`line ${line} may be a table's header or its first row: ${shown}`, CHOICE, line);
}

/** Prose has commas too, so text that was not declared a table must clearly look like one. */
function looksLikeTable(sample: Row[], start: number, text: string, delimiter: string): boolean {
  const table = sample.slice(start);
  const [first, ...rest] = table;
  const verdict = classifyFirstRow(table);
  if (!first || first.cells.length < 2 || verdict === "row") return false;
  const lines = text.split("\n");
  const isEven = rest.every(
    ({ line, cells }) => cells.length <= first.cells.length && lines[line - 1]?.includes(delimiter),
  );
  const isPlainly = verdict === "header" && first.cells.some(isCommonColumn);
  const isSpaced = delimiter !== "\t" && lines[first.line - 1]?.includes(`${delimiter} `);
  if (rest.length === 0) return isPlainly && start === 0 && !isSpaced;
  if (start > (verdict === "unknown" ? 0 : Math.max(rest.length, isPlainly ? TITLE_ROWS : 0))) return false;
  if (!isSpaced) return isPlainly || isEven;
  if (!isEven || !(isPlainly || verdict === "likely")) return false;
  if (first.cells.some((cell) => cell.includes(" "))) throw undecided(first);
  return true;
}

function toRecords([header, ...below]: Row[], { fields, warn }: List): Record<string, string>[] {
  if (!header) return [];
  const names = columnNames(header, fields);
  // Files that were joined each bring their header.
  const rows = below.filter(({ cells }) => names.length === 1 || cells.join("\n") !== header.cells.join("\n"));
  if (isTotal(rows.at(-1))) warn(`Line ${rows.pop()?.line} of the item list is a total, and was left out.`);
  const long = rows.find(({ cells }) => cells.length > names.length);
  if (long) {
    const problem = `line ${long.line} has ${long.cells.length} cells, and the header names ${names.length}`;
    throw listError(problem, `Put double quotes around a cell that holds the separator. ${AS_LINES}`, long.line);
  }
  const isFull = rows.slice(0, -1).every(({ cells }) => cells.length > 1);
  if (isFull && rows.length > 1 && rows.at(-1)?.cells.length === 1)
    warn(
      `Line ${rows.at(-1)?.line} of the item list has one cell, and was taken as a row. If it is a note, remove it.`,
    );
  return rows.map(({ cells }) => Object.fromEntries(names.map((name, at) => [name, cells[at] ?? ""])));
}

/** Jira's export has a column Labels for each label. Such repeats get a number, unless the prompt means one of them. */
function columnNames({ line, cells }: Row, fields: string[]): string[] {
  const taken = new Set<string>();
  return cells.map((cell, at) => {
    let name = cell || `column ${at + 1}`;
    if (taken.has(name) && fields.some((field) => keyFor({ [name]: name }, field)))
      throw listError(`two columns are named ${clip(name, 80)}`, "Rename one of them.", line);
    while (taken.has(name)) name += ` ${at + 1}`;
    taken.add(name);
    return name;
  });
}

function isTotal(row: Row | undefined): boolean {
  const [label = "", ...sums] = row?.cells.filter(Boolean) ?? [];
  return /^(grand )?(totals?|sum):?$/i.test(label) && sums.length > 0 && sums.every((sum) => !/\p{L}/u.test(sum));
}

function padRows(rows: Row[]): string[][] {
  const width = rows.reduce((widest, { cells }) => Math.max(widest, cells.length), 0);
  return rows.map(({ cells }) => Array.from({ length: width }, (_, at) => cells[at] ?? ""));
}
