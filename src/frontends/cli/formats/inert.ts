import { printable, printableLines } from "../../../contract/clip.js";
import { fenced } from "../../../contract/fence.js";

// An agent's text may have been steered by what it read. Its lists, emphasis and code are kept, but it can't add HTML,
// an image, a link that hides its address or a mention, and it stays inside a quotation.

const LIST_MARKER = /^ *(?:[-*+]|\d{1,9}[.)]) +/;
const FENCE = /^( *)(`{3,}|~{3,}(?!~))([^`]*)$/;
const INDENT = /^( {4}|\t)/;
const CODE_SPAN = /(?<!`)(`+)([^`](?:.*?[^`])??)\1(?!`)/g;
/** Anything that could open HTML, a link, code or an entity, or undo an escape. */
const ACTIVE = /[<[`\\&]/g;
/** Those, and whatever else is markup within a line. */
const ANY_MARKUP = /[<[`\\&*~|$]|(?<![^\W_])_|_(?![^\W_])/g;

/** The lines of a quotation. Each code block is fenced anew at the margin, so that a renderer ends it where this does. */
export function quoted(text: string): string[] {
  const lines = printableLines(text).replace(/\n$/, "").split("\n");
  const written: string[] = [];
  // In a list, an indented line goes on with its item, and is no code.
  let isInList = false;
  for (let at = 0; at < lines.length; ) {
    const line = lines[at] ?? "";
    const marker = LIST_MARKER.exec(line)?.[0] ?? "";
    const block = fencedBlock(lines, at, marker) ?? (isInList ? null : indentedBlock(lines, at));
    if (marker && block?.isFenced) written.push(marker.trim());
    written.push(block ? fenced(block.code.join("\n"), block.language) : inline(line));
    if (!block && /^ {0,1}\S/.test(line)) isInList = marker !== "";
    at = block?.end ?? at + 1;
  }
  return written.flatMap((part) => part.split("\n")).map((line) => `> ${line}`.trimEnd());
}

interface CodeBlock {
  code: string[];
  language: string;
  isFenced: boolean;
  /** The index of the line after it. */
  end: number;
}

function fencedBlock(lines: string[], start: number, marker: string): CodeBlock | null {
  const opening = " ".repeat(marker.length) + lines[start]?.slice(marker.length);
  const [, indent = "", fence, info = ""] = FENCE.exec(opening) ?? [];
  if (fence === undefined) return null;
  const closing = new RegExp(`^ *${fence[0]}{${fence.length},} *$`);
  let end = start + 1;
  while (end < lines.length && !closing.test(lines[end] ?? "")) end++;
  const code = lines.slice(start + 1, end).map((line) => (line.startsWith(indent) ? line.slice(indent.length) : line));
  // GitHub draws some languages, and a drawing can hold links.
  const language = /^(?!mermaid|math|stl|geojson|topojson|suggestion)\w+/i.exec(info.trim())?.[0] ?? "";
  return { code, language, isFenced: true, end: end + 1 };
}

function indentedBlock(lines: string[], start: number): CodeBlock | null {
  let end = start;
  while (INDENT.test(lines[end] ?? "")) end++;
  if (end === start) return null;
  return { code: lines.slice(start, end).map((line) => line.replace(INDENT, "")), language: "", isFenced: false, end };
}

/** A code span that would do harm if a renderer didn't take it for one is written as HTML. */
export function inline(line: string): string {
  // Around each span, `split` gives its backticks and its code.
  const parts = line.split(CODE_SPAN);
  return parts
    .map((part, at) => {
      if (at % 3 === 0) return escaped(part, ACTIVE).replace(/~(?=~~)/g, entity);
      if (at % 3 === 1) return "";
      return /[<[`&@#|]|~~~/.test(part) ? `<code>${literal(part)}</code>` : `\`${part}\``;
    })
    .join("");
}

export function literal(text: string): string {
  return escaped(printable(text), ANY_MARKUP);
}

/** GitHub finds mentions and references in the rendered text, where only a space of no width parts them. */
function escaped(text: string, markup: RegExp): string {
  return text
    .split(/(?<=@)(?=\w)|(?<=#)(?=\d)/)
    .map((part) => part.replace(markup, entity))
    .join("&#8203;");
}

function entity(character: string): string {
  return `&#${character.charCodeAt(0)};`;
}
