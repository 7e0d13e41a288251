import { clip } from "../../contract/clip.js";
import { nameOf } from "../../contract/path.js";
import {
  age,
  dollars,
  type Line,
  linesChanged,
  type Piece,
  plainText,
  roughly,
  type Style,
} from "../../contract/styled-text.js";
import type { Tree } from "../../contract/tree.js";
import { type Entry, entriesOf, PHASES, type Phase } from "./entries.js";
import { ENDED_LIMIT } from "./reader.js";
import { arrange, entriesBelow, guides, parentElsewhere, type Row, rowsAbove } from "./rows.js";

/** Fixed, so that the columns hold still while statuses change. The status has a mark before it. */
const WIDTHS = { status: 11, provider: 8, age: 4, cost: 7 };
const MIN_PATH_WIDTH = 20;
const ACTIVITY_CHARS = 100;

export const TRUNCATED = `Of those that have ended, only the last ${ENDED_LIMIT} are shown.`;

interface RowStyle {
  folded?: boolean;
  nameStyle?: Style;
}

/** Lays rows out in columns. Only the last holds an agent's own text, so the others are measured by their length. */
export class Table {
  private readonly pathWidth: number;
  /** With its gap. The column is left out while no agent has changed a file. */
  private readonly linesWidth: number;

  /** `room` is what the path and the lines changed may take together. */
  constructor(rows: Row[], room: number = Number.POSITIVE_INFINITY) {
    const lines = rows.reduce((most, { entry }) => Math.max(most, plainText(linesCell(entry)).length), 0);
    this.linesWidth = lines === 0 ? 0 : lines + 2;
    const widest = rows.reduce((most, row) => Math.max(most, pathLength(row)), 16);
    this.pathWidth = Math.min(widest, Math.max(room - this.linesWidth, MIN_PATH_WIDTH));
  }

  heading(): Line {
    const cells = columns(["STATUS"], "PROVIDER", "AGE", "COST").map(([text]) => text);
    const lines = plainText(toWidth([["LINES"]], this.linesWidth));
    return [[`${"PATH".padEnd(this.pathWidth)}${cells.join("")}${lines}ACTIVITY`, "dim"]];
  }

  /** The row at some time, which only its age depends on. */
  line(row: Row, style: RowStyle = {}): (now: number) => Line {
    const path = toWidth(pathCell(row, style), this.pathWidth);
    const hidden = style.folded ? tally(entriesBelow(row)) : [];
    if (!row.entry) return () => [...path, ["  "], ...hidden];
    const { phase, status, provider, createdAt, costUsd, unpriced } = row.entry;
    const state: Piece = [`${PHASES[phase].mark} ${status}`, PHASES[phase].style];
    const rest = [...toWidth(linesCell(row.entry), this.linesWidth), ...hidden, ...activityCell(row.entry)];
    return (now) => [...path, ...columns(state, provider, age(now - createdAt), costText(costUsd, unpriced)), ...rest];
  }
}

function columns([status, style]: Piece, provider: string, since: string, cost: string): Line {
  return [
    [`  ${status.padEnd(WIDTHS.status)}  `, style],
    [clip(provider, WIDTHS.provider).padEnd(WIDTHS.provider)],
    [` ${since.padStart(WIDTHS.age)} ${cost.padStart(WIDTHS.cost)}  `, "dim"],
  ];
}

function pathCell(row: Row, { folded, nameStyle }: RowStyle): Line {
  const parent = parentElsewhere(row);
  const { entry } = row;
  return [
    [guides(row), "dim"],
    [nameOf(row.path) + (entry ? "" : "/"), nameStyle ?? (!entry ? "bold" : entry.live ? "plain" : "dim")],
    [folded ? " ▸" : ""],
    [parent === null ? "" : ` ↖ ${parent}`, "dim"],
  ];
}

/** The length of its cell, were it folded, without making one for each of thousands of rows. */
function pathLength(row: Row): number {
  const parent = parentElsewhere(row);
  const marks = (row.below.length > 0 ? 3 : 0) + (parent === null ? 0 : parent.length + 3);
  return 3 * rowsAbove(row).length + nameOf(row.path).length + marks;
}

function linesCell(entry: Entry | null): Line {
  return entry?.lines ? linesChanged(entry.lines, roughly) : [];
}

function activityCell({ activity, task, phase }: Entry): Line {
  if (activity === null) return [[task ?? "", "dim"]];
  if (phase === "blocked" || phase === "limited") return [[activity, "yellow"]];
  return [[activity], [task ? ` · ${task}` : "", "dim"]];
}

function toWidth(line: Line, width: number): Line {
  let left = width;
  const pieces = line.map(([text, style]): Piece => {
    const kept = left > 0 ? clip(text, left) : "";
    left -= kept.length;
    return [kept, style];
  });
  return [...pieces, [" ".repeat(left)]];
}

/** Counts the agents, such as "◆ 2 need input  ● 5 working". */
export function tally(entries: Entry[]): Line {
  const agents = entries.filter(({ kind }) => kind === "agent");
  return (Object.keys(PHASES) as Phase[]).flatMap((phase): Line => {
    const count = agents.filter((agent) => agent.phase === phase).length;
    const words = phase !== "blocked" ? phase : count === 1 ? "needs input" : "need input";
    return count === 0 ? [] : [[`${PHASES[phase].mark} ${count} ${words}`, PHASES[phase].style], ["  "]];
  });
}

/** What the agents have cost. Empty if nothing is known of that. */
export function totalCost(entries: Entry[]): string {
  const agents = entries.filter(({ kind }) => kind === "agent");
  const known = agents.flatMap(({ costUsd }) => costUsd ?? []);
  if (known.length === 0) return "";
  const total = known.reduce((sum, usd) => sum + usd);
  const isPartial = agents.some(({ unpriced }) => unpriced);
  return costText(total, isPartial);
}

/** A + marks a cost that lacks some turns. */
function costText(usd: number | null, isPartial: boolean): string {
  return dollars(usd) + (usd !== null && isPartial ? "+" : "");
}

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
