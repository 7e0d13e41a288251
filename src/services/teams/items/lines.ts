import { isUtf8 } from "node:buffer";
import { parseJson } from "../../../os/json/json.js";
import { AS_LINES, COMMENT, type List, listError, opensCell } from "./list.js";
import { isCommonColumn } from "./rows.js";

/** A path in git's quotes: the whole line, or a part of a line of --name-status, status --short or grep. */
const GIT_QUOTED = /(?<=^|\t|^[A-Z?!]{1,2} {1,2}| -> )"((?:[^"\\\t]|\\[abtnvfr"\\]|\\[0-3][0-7]{2})+)"(?=$|\t|:| -> )/g;
const ESCAPES: Record<string, string> = { a: "\x07", b: "\b", t: "\t", n: "\n", v: "\v", f: "\f", r: "\r" };

export function readLines({ text, format, warn }: List): string[] {
  const all = text.split("\n").map((line) => line.trim());
  const lines = all.filter((line) => line !== "");
  if (format) return lines;
  const comment = all.findIndex((line) => COMMENT.test(line));
  if (comment !== -1)
    warn(`Line ${comment + 1} of the item list looks like a comment, but a list has none: it was taken as an item.`);
  if (isCommonColumn(lines[0] ?? ""))
    warn(`"${lines[0]}" was taken as an item. If it is a header, pass --items-format table.`);
  // As jq prints strings without -r.
  if (lines.every((line) => line.startsWith('"') && parseJson(line))) return lines.map((line) => JSON.parse(line));
  return all.flatMap((line, at) => (line === "" ? [] : withoutGitQuotes(line, at + 1)));
}

/** Git quotes a path only if it needs an escape, or in `status` if it has a space. */
function withoutGitQuotes(line: string, number: number): string {
  return line.replace(GIT_QUOTED, (quoted, inside: string) => {
    if (!inside.includes("\\")) return quoted;
    const unescaped = Buffer.from(inside)
      .toString("latin1")
      .replace(/\\(\d{3}|.)/g, (_, code: string) =>
        code.length === 3 ? String.fromCharCode(Number.parseInt(code, 8)) : (ESCAPES[code] ?? code),
      );
    const bytes = Buffer.from(unescaped, "latin1");
    if (isUtf8(bytes)) return bytes.toString();
    throw listError(`the path on line ${number} is not UTF-8`, `Rename that file. ${AS_LINES}`, number);
  });
}

/** As `find -print0` and `git ls-files -z` print names, which are kept as they are. */
export function readNulSeparated({ text, format = "lines" }: List): string[] {
  const names = text
    .replace(/\0\n$/, "")
    .split("\0")
    .filter((name) => name !== "");
  if (names.filter((name) => name.length === 1).length > Math.max(2, names.length * 0.6))
    throw listError("it looks like UTF-16 with no byte order mark", "Save it as UTF-8.");
  const isList = !text.includes("\n") || (/\0\n?$/.test(text) && (names.length > 1 || !names[0]?.includes("\n")));
  if (isList && format === "lines") return names;
  const line = text.slice(0, text.indexOf("\0")).split("\n").length;
  throw listError(`line ${line} has a NUL character`, "Take it out, or end every item with one.", line);
}

const BULLET = /^([-*+\u2022]|\d{1,9}[.)])(?:[ \t\u00a0]+|$)/;
/** A heading, a rule, or the words that lead to a list. */
const LEAD = /^#{1,6} |^(-{3,}|\*{3,}|={3,})$|:\**$/;

/** A Markdown list, or a YAML list of strings. What is indented below an entry is part of it. */
export function readBullets({ text, label, warn }: List): string[] | undefined {
  const lines = text.split("\n").map((line) => line.trimEnd());
  const first = lines.find((line) => BULLET.test(line.trimStart()));
  if (first === undefined || opensCell(text.slice(0, text.indexOf(first)))) return undefined;
  const margin = new RegExp(`^\\s{0,${Math.min(first.search(/\S/), 100)}}`);
  const entries: { marker: string; lines: string[] }[] = [];
  const leads: number[] = [];
  const strays: number[] = [];
  for (const [at, line] of lines.map((whole) => whole.replace(margin, "")).entries()) {
    const [bullet, marker = ""] = BULLET.exec(line) ?? [];
    const entry = entries.at(-1);
    if (bullet) entries.push({ marker, lines: [line.slice(bullet.length)] });
    else if (entry && /^(\s|$)/.test(line)) entry.lines.push(line);
    else if (line !== "") (LEAD.test(line) ? leads : strays).push(at + 1);
  }
  const markers = new Set(entries.map(({ marker }) => marker));
  const isMarkdown = /^(md|markdown)$/.test(label);
  // A diff has both + and -, and `git branch` stars one line among indented ones.
  const isBranches = entries.length === 1 && /^\* .+\n {2}[^\s*+-]/m.test(text);
  const isOther = (markers.has("+") && markers.size > 1) || isBranches;
  if (!isMarkdown && (isOther || strays.length > entries.length || (strays.length > 0 && entries.length === 1)))
    return undefined;
  if (strays.length > 0)
    throw listError(`line ${strays[0]} is no entry of its Markdown list`, `Give only the list. ${AS_LINES}`, strays[0]);
  if (leads.length > 0) warn(`Line ${leads[0]} of the item list, and any other heading, was left out.`);
  const items = entries.map((entry) => bare(entry.lines.join("\n").trim())).filter((item) => item !== "");
  if (items.some((item) => /^\[x\] /i.test(item)))
    warn("The item list's ticked entries are items too, with their [x].");
  return items;
}

/** Without its empty box, and without the marks of code or the quotes around the whole of it. */
function bare(entry: string): string {
  return entry.replace(/^\[ \] +/, "").replace(/^(?:`([^`]+)`|"([^"\\]*)"|'([^']*)')$/, "$1$2$3");
}
