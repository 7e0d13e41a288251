import { stripVTControlCharacters } from "node:util";
import { truncateToWidth, visibleWidth, wrapTextWithAnsi } from "@earendil-works/pi-tui";
import { clip, printable } from "../../contract/clip.js";
import type { Line, Piece, Style } from "../../contract/styled-text.js";

/** The terminal's own colours, so that they suit its theme. */
const COLOURS: Partial<Record<Style, number>> = { red: 31, green: 32, yellow: 33, blue: 34, magenta: 35, cyan: 36 };
const WEIGHTS: Partial<Record<Style, number>> = { bold: 1, dim: 2 };
const INVERSE = 7;
const CACHED_CUTS = 5000;
const CHARS_A_COLUMN = 32;
/** Wider than any terminal. */
const WIDEST = 2000;

interface Cut {
  text: string;
  width: number;
}

/** Turns lines into what a terminal of this width is sent. Control characters in the text are removed. */
export class Painter {
  constructor(
    readonly width: number,
    private readonly colour: boolean,
  ) {}

  line(line: Line): string {
    return this.paint(line, (style) => WEIGHTS[style] ?? (this.colour ? COLOURS[style] : undefined));
  }

  /** Across the whole width, as the selection is. */
  bar(line: Line): string {
    return this.paint([...line, [" ".repeat(Math.max(this.width - widthOf(line), 0))]], () => INVERSE);
  }

  /** `right` is left out if there is no room for both. */
  spread(left: Line, right: Line, fill = " "): string {
    const gap = this.width - widthOf(left);
    const rest = gap - widthOf(right);
    const filler = (count: number): Piece => [fill.repeat(Math.max(count, 0)), "dim"];
    return this.line(rest > 0 ? [...left, filler(rest), ...right] : [...left, filler(gap)]);
  }

  fits(line: Line): boolean {
    return widthOf(line) <= this.width;
  }

  /** The top of a panel. */
  rule(title: string, note = ""): string {
    return this.spread([["── ", "dim"], [title, "bold"], [" "]], [[note && ` ${note} ──`, "dim"]], "─");
  }

  private paint(line: Line, codeOf: (style: Style) => number | undefined): string {
    let left = this.width;
    let painted = "";
    for (const [whole, style = "plain"] of line) {
      const { text, width } = cut(whole, left);
      left -= width;
      painted += withCode(text, codeOf(style));
    }
    return painted;
  }
}

/** The piece in its style. Its text must be safe to print already. */
export function styled([text, style = "plain"]: Piece): string {
  return withCode(text, WEIGHTS[style] ?? COLOURS[style]);
}

function withCode(text: string, code: number | undefined): string {
  return code === undefined || text === "" ? text : `\x1b[${code}m${text}\x1b[0m`;
}

/** Breaks text at spaces and at its own line ends. If it needs over `maxLines`, the last ends in an ellipsis. */
export function wrap(text: string, width: number, maxLines: number): string[] {
  const room = Math.max(width, 2);
  // An answer may be megabytes long.
  const start = text.slice(0, room * (maxLines + 1) * 4);
  const paragraphs = start
    .split("\n")
    .map(printable)
    .filter((line) => line.trim() !== "");
  const lines = paragraphs.slice(0, maxLines + 1).flatMap((line) => wrapTextWithAnsi(line, room));
  if (lines.length <= maxLines && start === text) return lines;
  const kept = lines.slice(0, maxLines);
  return kept.map((line, at) => (at === kept.length - 1 ? cut(`${line} …`, room).text : line));
}

const cuts = new Map<string, Cut>();

/** Removes control characters and truncates. Measuring graphemes is most of a frame's cost, so the results are kept. */
export function cut(long: string, room: number): Cut {
  // An answer may be megabytes long, and no column holds this many characters.
  const whole = long.slice(0, (room + 1) * CHARS_A_COLUMN);
  // Loading Unicode's tables takes 45 ms, which most text can do without.
  if (/^[ -~\u2026]*$/.test(whole) && room > 0) return { text: clip(whole, room), width: Math.min(whole.length, room) };
  const key = `${room} ${whole}`;
  const known = cuts.get(key);
  if (known) return known;
  const text = stripVTControlCharacters(truncateToWidth(printable(whole), room, "…"));
  const made = { text, width: visibleWidth(text) };
  if (cuts.size >= CACHED_CUTS) cuts.clear();
  cuts.set(key, made);
  return made;
}

function widthOf(line: Line): number {
  return line.reduce((sum, [text]) => sum + cut(text, WIDEST).width, 0);
}
