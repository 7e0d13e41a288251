import { printable, spelledOut } from "../../../contract/clip.js";
import type { Envelope } from "../../../contract/envelope.js";
import { fenced } from "../../../contract/fence.js";
import { stringifyExact } from "../../../os/exact-json.js";
import type { Piece } from "../../../services/tree/format.js";
import { type Block, isRecord, layOut, type Table } from "./blocks.js";

// An agent's text may have been steered by what it read. Its lists, emphasis and code are kept, but it can't add HTML,
// an image, a link that hides its address or a mention, and it stays inside a quotation.

/** A row that is longer makes a table hard to read. */
const READABLE = 120;
const FENCE = /^( *)(`{3,}|~{3,}(?!~))([^`]*)$/;
const CODE_SPAN = /(?<!`)(`+)([^`](?:.*?[^`])??)\1(?!`)/g;
/** Anything that could open HTML, a link, code or an entity, or undo an escape. */
const ACTIVE = /[<[`\\&]/g;
/** Those, and whatever else is markup within a line. */
const ANY_MARKUP = /[<[`\\&*~|$]|(?<![^\W_])_|_(?![^\W_])/g;

/** For a job summary or a comment. It has the error and the warnings too, since nobody there sees stderr. */
export function markdownOf(envelope: Envelope): string {
  const { error, warnings } = envelope;
  const { body, about } = layOut(envelope, fits);
  const parts = [
    ...(error ? [`**Error (${error.code}):** ${literal(error.message)}`] : []),
    ...(error?.hint ? [`**Hint:** ${inline(printable(error.hint))}`] : []),
    ...[...body, ...about].map(write),
    ...warnings.map((warning) => `**Warning:** ${inline(printable(warning))}`),
  ];
  return `${parts.filter(Boolean).join("\n\n")}\n`;
}

function fits({ rows }: Table): boolean {
  return rows.every((row) => row.reduce((sum, [text]) => sum + text.length, 0) <= READABLE);
}

function write(block: Block): string {
  const row = (cells: Piece[]): string => `| ${cells.map(([text]) => literal(text)).join(" | ")} |`;
  switch (block.type) {
    case "heading":
      return `### ${block.pieces.map(([text]) => literal(text)).join(" · ")}`;
    case "fields":
      return block.rows.map(([label, [value]]) => `- **${literal(label)}:** ${literal(value)}`).join("\n");
    case "table":
      return [
        row(block.columns.map((column) => [column])),
        row(block.columns.map(() => ["---"])),
        ...block.rows.map(row),
      ].join("\n");
    case "json":
      return outline(block.value).join("\n");
    case "prose":
      return quoted(block.text);
    default:
      return block.text && fenced(safe(block.text), block.type === "patch" ? "diff" : "");
  }
}

/** JSON as nested lists, since a page wraps no long line of a code block. */
function outline(value: unknown): string[] {
  const item = (marker: string, lines: string[]): string[] =>
    lines.map((line, at) => (at === 0 ? marker : " ".repeat(marker.length)) + line);
  if (Array.isArray(value) && value.length > 0) return value.flatMap((one, at) => item(`${at + 1}. `, outline(one)));
  if (!isRecord(value) || Object.keys(value).length === 0)
    return [typeof value === "string" ? inline(printable(value)).trim() : literal(stringifyExact(value))];
  return Object.entries(value).flatMap(([key, inner]) => {
    const [label, lines] = [`**${literal(key).trim()}:**`, outline(inner)];
    const isNested = (Array.isArray(inner) || isRecord(inner)) && Object.keys(inner).length > 0;
    return item("- ", isNested ? [label, ...lines] : [`${label} ${lines[0]}`]);
  });
}

/** Each code block is fenced anew at the margin, so that a renderer ends it exactly where this does. */
function quoted(text: string): string {
  const lines = safe(text).replace(/\n$/, "").split("\n");
  const written: string[] = [];
  for (let at = 0; at < lines.length; at++) {
    const [, indent = "", fence, info = ""] = FENCE.exec(lines[at] ?? "") ?? [];
    if (fence === undefined) {
      written.push(inline(lines[at] ?? ""));
      continue;
    }
    const start = at + 1;
    const closing = new RegExp(`^ *${fence[0]}{${fence.length},} *$`);
    do at++;
    while (at < lines.length && !closing.test(lines[at] ?? ""));
    const code = lines.slice(start, at).map((line) => (line.startsWith(indent) ? line.slice(indent.length) : line));
    // GitHub draws some languages, and a drawing can hold links.
    written.push(
      fenced(code.join("\n"), /^(?!mermaid|math|stl|geojson|topojson|suggestion)\w+/i.exec(info.trim())?.[0] ?? ""),
    );
  }
  return written
    .flatMap((part) => part.split("\n"))
    .map((line) => `> ${line}`.trimEnd())
    .join("\n");
}

function safe(text: string): string {
  return spelledOut(text.replaceAll("\r\n", "\n"));
}

/** A code span that would do harm if a renderer didn't take it for one is written as HTML. */
function inline(line: string): string {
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

function literal(text: string): string {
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
