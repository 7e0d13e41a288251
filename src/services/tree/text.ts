import { clip } from "../../contract/clip.js";
import type { Tree } from "../../contract/tree.js";
import { entriesOf } from "./entries.js";
import { plainText } from "./format.js";
import { ENDED_LIMIT } from "./reader.js";
import { arrange } from "./rows.js";
import { Table, tally, totalCost } from "./table.js";

const ACTIVITY_CHARS = 100;

export const TRUNCATED = `Of those that have ended, only the last ${ENDED_LIMIT} are shown.`;

/** The tree as plain text, with no path cut short. */
export function treeText(tree: Tree, pattern: string | undefined): string {
  const entries = entriesOf(tree);
  if (entries.length === 0) return `${nothingToShow(pattern)}\n`;
  const rows = arrange(entries);
  const table = new Table(rows);
  const heading = plainText(table.heading());
  const now = Date.now();
  const width = heading.indexOf("ACTIVITY") + ACTIVITY_CHARS;
  const lines = [
    plainText(tally(entries)) + totalCost(entries),
    heading,
    ...rows.map((row) => clip(plainText(table.line(row)(now)), width)),
    ...(tree.truncated ? [TRUNCATED] : []),
  ];
  return lines.map((line) => `${line.trimEnd()}\n`).join("");
}

export function nothingToShow(pattern: string | undefined): string {
  return pattern === undefined
    ? 'No agents. Start one with: orcr agent run "Explain this project"'
    : `No agents match ${pattern}.`;
}
