import { printable, printableLines } from "../../../contract/clip.js";
import type { Envelope } from "../../../contract/envelope.js";
import { fenced } from "../../../contract/fence.js";
import type { Piece } from "../../../contract/styled-text.js";
import { stringifyExact } from "../../../os/json/exact.js";
import { type Block, isRecord, layOut, READABLE, type Table } from "./blocks.js";
import { inline, literal, quoted } from "./inert.js";

/** For a job summary or a comment. It has the error and the warnings too, since nobody there sees stderr. */
export function markdownOf(envelope: Envelope): string {
  const { error, warnings } = envelope;
  const { body, about } = layOut(envelope, fits);
  // A patch is exact, and a summary or a comment is public.
  const hasSecrets = (envelope.result as { secrets?: string[] } | null)?.secrets !== undefined;
  const parts = [
    ...(error ? [`**Error (${error.code}):** ${literal(error.message)}`] : []),
    ...(error?.hint ? [`**Hint:** ${inline(printable(error.hint))}`] : []),
    ...[...body, ...about].map((block) =>
      block.type === "patch" && hasSecrets ? "The patch is left out, since it holds a secret." : write(block),
    ),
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
      return quoted(block.text).join("\n");
    default:
      return block.text && fenced(printableLines(block.text), block.type === "patch" ? "diff" : "");
  }
}

/** JSON as nested lists, since a page wraps no long line of a code block. */
function outline(value: unknown): string[] {
  const item = (marker: string, lines: string[]): string[] =>
    lines.map((line, at) => (at === 0 ? marker : " ".repeat(marker.length)) + line);
  if (Array.isArray(value) && value.length > 0) return value.flatMap((one, at) => item(`${at + 1}. `, outline(one)));
  if (typeof value === "string") return value.trim().includes("\n") ? quoted(value) : [inline(printable(value)).trim()];
  if (Array.isArray(value)) return ["none"];
  if (!isRecord(value) || Object.keys(value).length === 0) return [literal(stringifyExact(value))];
  return Object.entries(value).flatMap(([key, inner]) => {
    const [label, lines] = [`**${literal(key).trim()}:**`, outline(inner)];
    const isNested = lines.length > 1 || ((Array.isArray(inner) || isRecord(inner)) && Object.keys(inner).length > 0);
    return item("- ", isNested ? [label, ...lines] : [`${label} ${lines[0]}`]);
  });
}
