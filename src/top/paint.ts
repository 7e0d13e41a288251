import { stripVTControlCharacters } from "node:util";
import { truncateToWidth, visibleWidth, wrapTextWithAnsi } from "@earendil-works/pi-tui";
import { printable } from "../contract/clip.js";
import { type Line, plainText, type Span, type Style } from "../tree/line.js";

/** The terminal's own colours, so that they suit its theme. */
const COLOURS: Partial<Record<Style, number>> = { red: 31, green: 32, yellow: 33, blue: 34, magenta: 35, cyan: 36 };
const WEIGHTS: Partial<Record<Style, number>> = { bold: 1, dim: 2 };
const INVERSE = 7;

/** Turns lines into what a terminal of this width is sent. All text is made harmless here. */
export class Painter {
  constructor(
    readonly width: number,
    private readonly colour: boolean,
  ) {}

  line(line: Line): string {
    let left = this.width;
    let painted = "";
    for (const [text, style = "plain"] of line) {
      const kept = cut(printable(text), left);
      left -= visibleWidth(kept);
      painted += styled(kept, WEIGHTS[style] ?? (this.colour ? COLOURS[style] : undefined));
    }
    return painted;
  }

  /** Across the whole width, as the selection is. */
  bar(line: Line): string {
    const text = cut(plainText(line), this.width);
    return styled(text + " ".repeat(this.width - visibleWidth(text)), INVERSE);
  }

  /** `right` is left out if there is no room for both. */
  spread(left: Line, right: Line, fill = " "): string {
    const gap = this.width - visibleWidth(plainText(left));
    const rest = gap - visibleWidth(plainText(right));
    const filler = (count: number): Span => [fill.repeat(Math.max(count, 0)), "dim"];
    return this.line(rest > 0 ? [...left, filler(rest), ...right] : [...left, filler(gap)]);
  }

  /** The top of a panel. */
  rule(title: string, note = ""): string {
    return this.spread([["── ", "dim"], [title, "bold"], [" "]], [[note && ` ${note} ──`, "dim"]], "─");
  }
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
  return kept.map((line, at) => (at === kept.length - 1 ? cut(`${line} …`, room) : line));
}

function cut(text: string, width: number): string {
  return stripVTControlCharacters(truncateToWidth(text, width, "…"));
}

function styled(text: string, code: number | undefined): string {
  return code === undefined || text === "" ? text : `\x1b[${code}m${text}\x1b[0m`;
}
