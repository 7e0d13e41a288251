import type { Envelope } from "../../../contract/envelope.js";
import { clockTime, dollars, type Piece, type Style } from "../../../contract/styled-text.js";
import { LongNumber, stringifyExact } from "../../../os/json/exact.js";
import { isObject } from "../../../os/json/json.js";
import type { BriefQuestion } from "../../../verbs/shared/brief/parts.js";

// Lays any result out for a person, by the names of its keys alone. text.ts and markdown.ts then write the blocks.

/** Where no terminal sets the width, a table with longer rows than this is hard to read. */
export const READABLE = 120;

export type Block =
  | { type: "heading"; pieces: Piece[] }
  | { type: "prose" | "patch" | "code"; text: string }
  | { type: "json"; value: unknown }
  | { type: "fields"; rows: [label: string, value: Piece][] }
  | Table;

export interface Table {
  type: "table";
  columns: string[];
  rows: Piece[][];
}

type Fields = Record<string, unknown>;

/** What the caller asked to read, as against what is said about it. */
const CONTENT = ["text", "output", "question", "patch", "value", "schema"];
/** These are written as they are, with their own lines. */
const VERBATIM = [...CONTENT, "stdout", "content", "resourceSpans"];
/** These lose their sense if a table cuts them short. */
const SENTENCES = ["text", "output", "question", "content", "error", "reason", "problem", "fix", "rest"];
/** These name a record, and head it when a list is not a table. */
const NAMES = ["item", "path", "from", "role", "host", "name", "status", "verdict"];

const STATUSES: [Style, RegExp][] = [
  ["green", /^(completed|landed|passed|upheld)$/],
  ["red", /^(failed|timed_out|lost|conflict|rejected|refuted)$/],
  ["yellow", /^(blocked|paused|inconclusive)$/],
  ["cyan", /^(working|starting|running|in_progress)$/],
];

interface Layout {
  body: Block[];
  /** What a result says about its content, such as whose answer it is. */
  about: Block[];
}

/** `fits` says whether a table can be shown with nothing cut. */
export function layOut({ kind, result, error }: Envelope, fits: (table: Table) => boolean): Layout {
  const entries = entriesOf((result ?? {}) as Fields).filter(([key]) => !(error && key === "error"));
  const content = entries.filter(([key]) => CONTENT.includes(key));
  const others = Object.fromEntries(entries.filter(([key]) => !CONTENT.includes(key)));
  const isAnswer = content.length > 0 || (error !== null && kind.startsWith("turn") && "status" in others);
  if (!isAnswer) return { body: blocksOf(others, fits), about: [] };
  const body = blocksOf(Object.fromEntries(content), fits);
  // A log is lines, which Markdown would join.
  const asLines = (block: Block): Block => (block.type === "prose" ? { ...block, type: "code" } : block);
  return { body: kind === "log_brief" ? body.map(asLines) : body, about: blocksOf(others, fits) };
}

/** A record's plain values come first, as fields, and then its texts, lists and inner records. */
function blocksOf(record: Fields, fits: (table: Table) => boolean): Block[] {
  const entries = entriesOf(record);
  const isList = (value: unknown): value is Fields[] => Array.isArray(value) && value.some(isRecord);
  const isInner = (key: string, value: unknown): value is Fields =>
    isRecord(value) && key !== "error" && Object.values(value).some((inner) => typeof inner === "string");
  const large = entries.filter(([key, value]) => VERBATIM.includes(key) || isList(value) || isInner(key, value));
  const small = entries.filter((entry) => !large.includes(entry));
  const [only] = entries;
  if (entries.length === 1 && only?.[0].endsWith("s") && isEmptyList(only[1]))
    return [{ type: "prose", text: `No ${labelOf(only[0])}.` }];
  const rows = small.map(([key, value]): [string, Piece] => [labelOf(key), cellOf(key, value)]);
  return [
    ...(rows.length > 0 ? [{ type: "fields", rows } satisfies Block] : []),
    ...large.flatMap(([key, value]) => {
      const isNamed = !CONTENT.includes(key) && (large.length > 1 || !(isList(value) || entries.length === 1));
      const heading: Block[] = isNamed ? [{ type: "heading", pieces: [[labelOf(key)]] }] : [];
      if (VERBATIM.includes(key)) return [...heading, verbatim(key, value)];
      return [...heading, ...(isList(value) ? listOf(value, fits) : blocksOf(value as Fields, fits))];
    }),
  ];
}

/** A table, unless that would cut a sentence short. Then each record gets a section. */
function listOf(records: Fields[], fits: (table: Table) => boolean): Block[] {
  const columns = columnsOf(records);
  const rows = records.map((record) => columns.map((key) => cellOf(key, record[key])));
  const table: Table = { type: "table", columns: columns.map(labelOf), rows };
  const sentences = rows.flatMap((row) => row.filter((_, at) => SENTENCES.includes(columns[at] ?? "")));
  if (sentences.length === 0 || (!sentences.some(([text]) => text.includes("\n")) && fits(table))) return [table];
  return records.flatMap((record) => {
    const entries = entriesOf(record);
    const pieces = entries.filter(([key]) => NAMES.includes(key)).map(([key, value]) => cellOf(key, value));
    const rest = blocksOf(Object.fromEntries(entries.filter(([key]) => !NAMES.includes(key))), fits);
    return pieces.length === 0 ? rest : [{ type: "heading", pieces }, ...rest];
  });
}

/** The keys that have a value in some record. */
function columnsOf(records: Fields[]): string[] {
  const keys = new Set(records.flatMap((record) => Object.keys(record)));
  return [...keys].filter((key) => records.some((record) => (record[key] ?? null) !== null));
}

function verbatim(key: string, value: unknown): Block {
  if (key === "question") return { type: "prose", text: questionText(value as BriefQuestion) };
  if (typeof value !== "string") return { type: "json", value };
  return { type: key === "text" ? "prose" : key === "patch" ? "patch" : "code", text: value };
}

function questionText({ text, options = [], parts }: Omit<BriefQuestion, "kind">): string {
  if (!parts) return [text, ...options.map((option) => `- ${option}`)].join("\n");
  return parts.map((part) => `${part.id}: ${questionText(part)}`).join("\n\n");
}

export function cellOf(key: string, value: unknown): Piece {
  const text = wordsOf(key, value);
  return [text, /status|verdict/.test(key) ? STATUSES.find(([, pattern]) => pattern.test(text))?.[0] : undefined];
}

function wordsOf(key: string, value: unknown): string {
  if (value === undefined) return "";
  if (value === null) return "-";
  if (key === "question") return questionText(value as BriefQuestion);
  if (typeof value === "string") return key.endsWith("_at") ? clockTime(value) : value.trim();
  if (["item", "output", "value", "input"].includes(key)) return stringifyExact(value);
  if (typeof value === "boolean") return value ? "yes" : "no";
  if (typeof value === "number") return key === "cost_usd" ? dollars(value) : String(value);
  if (Array.isArray(value)) return value.map((one) => wordsOf(key, one)).join(", ") || "none";
  if (!isRecord(value)) return stringifyExact(value);
  if (key === "error") return `${value.code}: ${value.message}`;
  // An event's type already says what its first text is.
  const labelled = (name: string, inner: unknown, at: number): string =>
    key === "data" && at === 0 && typeof inner === "string" ? "" : `${labelOf(name)} `;
  const pairs = entriesOf(value).map(([name, inner], at) => labelled(name, inner, at) + wordsOf(name, inner));
  return pairs.join(", ") || "none";
}

function labelOf(key: string): string {
  return /^\w+$/.test(key) ? key.replace(/_usd$/, "").replaceAll("_", " ") : key;
}

/** Those that have a value. Null is one only where it is what was asked for. */
function entriesOf(record: Fields): [string, unknown][] {
  return Object.entries(record).filter(([key, value]) => value !== undefined && (value !== null || key === "value"));
}

export function isRecord(value: unknown): value is Fields {
  return isObject(value) && !(value instanceof LongNumber);
}

function isEmptyList(value: unknown): boolean {
  return Array.isArray(value) && value.length === 0;
}
