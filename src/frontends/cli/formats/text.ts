import { printable, printableLines, spelledOut } from "../../../contract/clip.js";
import type { Piece } from "../../../contract/styled-text.js";
import { stringifyExact } from "../../../os/json/exact.js";
import { cut, styled } from "../../terminal/paint.js";
import { patchLines } from "../../terminal/patch.js";
import { type Block, READABLE, type Table } from "./blocks.js";

const GAP = "  ";
/** A column is not cut to less than this while another is wider. */
const NARROWEST = 12;

/** Where the text goes. */
export interface Screen {
  /** Null unless it is a terminal. */
  width: number | null;
  colour: boolean;
}

export function textOf(blocks: Block[], screen: Screen): string {
  const isUnderHeading = (at: number): boolean => at === 0 || blocks[at - 1]?.type === "heading";
  return blocks.map((block, at) => (isUnderHeading(at) ? "" : "\n") + write(block, screen)).join("");
}

export function fitsOn({ width }: Screen, table: Table): boolean {
  const room = width ?? READABLE;
  return totalOf(widthsOf(table, room * 2)) <= room;
}

/** One line, of pieces that may each hold anything. */
export function lineOf(pieces: Piece[], screen: Screen): string {
  return `${pieces.map(([text, style]) => paint([printable(text), style], screen)).join(GAP)}\n`;
}

function write(block: Block, screen: Screen): string {
  switch (block.type) {
    case "heading":
      return lineOf(
        block.pieces.map(([text, style]) => [text, style ?? "bold"]),
        screen,
      );
    case "fields": {
      const width = block.rows.reduce((most, [label]) => Math.max(most, label.length), 0);
      const lines = block.rows.flatMap(([label, [text, style]]) =>
        text.split("\n").map((line, at) =>
          lineOf(
            [
              [(at === 0 ? label : "").padEnd(width), "dim"],
              [line, style],
            ],
            screen,
          ),
        ),
      );
      return lines.join("");
    }
    case "table":
      return tableOf(block, screen);
    case "patch":
      return patchOf(block.text, screen);
    case "json":
      return `${spelledOut(stringifyExact(block.value, 2).replaceAll("\x7f", "\\u007f"))}\n`;
    default:
      return printableLines(block.text).replace(/(?<=[^\n])$/, "\n");
  }
}

/** Off a terminal it keeps its CRLFs, form feeds and binary data, which `git apply` needs and which do no harm. */
function patchOf(patch: string, screen: Screen): string {
  if (screen.width === null) return patch.replace(/[^\f\r]+|\r(?!\n)/g, spelledOut);
  return patchLines(patch)
    .map(([text, style]) => `${paint([spelledOut(text), style], screen)}\n`)
    .join("");
}

function tableOf(table: Table, screen: Screen): string {
  const room = screen.width ?? Number.POSITIVE_INFINITY;
  const widths = shrink(widthsOf(table, room), room);
  const heading = table.columns.map((column): Piece => [column.toUpperCase(), "dim"]);
  const lines = [heading, ...table.rows].map((row) => {
    const cells = widths.map((width, at) => {
      const [whole = "", style] = row[at] ?? [];
      const cell = cut(whole, width);
      return paint([cell.text, style], screen) + " ".repeat(width - cell.width);
    });
    return `${cells.join(GAP).trimEnd()}\n`;
  });
  return lines.join("");
}

/** Measuring stops at `room`. */
function widthsOf({ columns, rows }: Table, room: number): number[] {
  return columns.map((column, at) =>
    rows.reduce((most, row) => Math.max(most, cut(row[at]?.[0] ?? "", room).width), column.length),
  );
}

function totalOf(widths: number[]): number {
  return widths.reduce((sum, width) => sum + width + GAP.length, -GAP.length);
}

/** Cuts columns from the right, and then drops them. The first one names the row, so it is the last to be cut. */
function shrink(natural: number[], room: number): number[] {
  const widths = [...natural];
  for (let at = widths.length - 1; at > 0; at--) {
    const width = widths[at] ?? 0;
    widths[at] = Math.max(width - Math.max(totalOf(widths) - room, 0), Math.min(width, NARROWEST));
  }
  if (totalOf(widths) <= room) return widths;
  return widths.length > 1 ? shrink(natural.slice(0, -1), room) : [room];
}

function paint(piece: Piece, { colour }: Screen): string {
  return colour ? styled(piece) : piece[0];
}
