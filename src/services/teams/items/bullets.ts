import { AS_LINES, type List, listError, opensCell } from "./list.js";

const BULLET = /^([-*+\u2022]|\d{1,9}[.)])(?:[ \t]+|$)/;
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
