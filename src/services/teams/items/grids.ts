import { clip } from "../../../contract/clip.js";
import { messageOf } from "../../../contract/errors.js";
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
