import type { Line } from "../../contract/styled-text.js";
import type { Row } from "../../services/tree/rows.js";
import { nothingToShow, Table, tally, totalCost } from "../../services/tree/table.js";
import { type Painter, wrap } from "../terminal/paint.js";
import { detailsPanel } from "./details.js";
import type { Hint } from "./dialogs/dialog.js";
import type { View } from "./state/view.js";

/** The columns after the path need this much, which leaves a few words of activity. */
const BESIDE_PATH = 52;
/** The header, a gap and the table's heading. */
const HEAD_HEIGHT = 3;
const ROWS_ABOVE_DIALOG = 2;
const MAX_DETAILS_HEIGHT = 18;
const MAX_NOTICE_LINES = 3;
const RELATION_MARKS = { parent: "↑", child: "↓" };

/** The screen's lines at some time. Only the ages depend on it: all else is worked out once, beforehand. */
export type Frame = (now: number) => string[];

export function compose(view: View, painter: Painter, height: number): Frame {
  const foot = footer(view, painter);
  if (view.dialog?.fillsScreen) {
    const room = Math.max(height - foot.length, 0);
    const lines = [...fill(view.dialog.lines(painter, room), room), ...foot].slice(-height);
    return () => lines;
  }
  const below = panel(view, painter, height - foot.length);
  const treeHeight = height - foot.length - below(0).length;
  const above = tree(view, painter, treeHeight - HEAD_HEIGHT);
  const head = [header(view, painter), ""];
  return (now) => [...fill([...head, ...above(now)], treeHeight), ...below(now), ...foot].slice(-height);
}

function header({ outline, options }: View, painter: Painter): string {
  const scope = [options.pattern, options.all && "all", outline.filter && `/${outline.filter}`].filter(Boolean);
  const right: Line = [[scope.map((part) => `${part}  `).join(""), "cyan"], [`${totalCost(outline.entries)} `]];
  return painter.spread([["  orcr  ", "bold"], ...tally(outline.entries)], right);
}

function tree({ outline, options }: View, painter: Painter, height: number): Frame {
  const page = outline.page(Math.max(height, 1));
  if (page.length === 0) {
    const why = outline.entries.length > 0 ? "Nothing passes the filter." : nothingToShow(options.pattern);
    return () => [painter.line([[`  ${why}`, "dim"]])];
  }
  const table = new Table(outline.rows, painter.width - BESIDE_PATH);
  const relatives = outline.relatives();
  const rowAt = (row: Row): ((now: number) => string) => {
    const relation = relatives.get(row.key);
    const line = table.line(row, { folded: outline.isFolded(row), nameStyle: relation && "magenta" });
    if (row === outline.selected) return (now) => painter.bar([["› "], ...line(now)]);
    return (now) => painter.line([[`${relation ? RELATION_MARKS[relation] : " "} `, "magenta"], ...line(now)]);
  };
  const heading = painter.line([["  "], ...table.heading()]);
  const rows = page.map(rowAt);
  return (now) => [heading, ...rows.map((row) => row(now))];
}

function panel({ dialog, showsDetails, outline, call }: View, painter: Painter, room: number): Frame {
  if (dialog) {
    const obsolete = dialog.obsolete?.();
    // An obsolete dialog stays open, or what is still being typed would act as keys.
    const lines = obsolete ? [painter.rule(obsolete)] : dialog.lines(painter, room - HEAD_HEIGHT - ROWS_ABOVE_DIALOG);
    return () => lines;
  }
  const row = outline.selected;
  if (!showsDetails || !row) return () => [];
  // The height is the same for every row, so that the tree doesn't move with the selection.
  const height = Math.min(Math.floor(room / 2), MAX_DETAILS_HEIGHT);
  const details = detailsPanel(call.runtime, row, painter, height);
  return (now) => fill(details(now), height);
}

function fill(lines: string[], height: number): string[] {
  return Array.from({ length: height }, (_, at) => lines[at] ?? "");
}

/** What came of the last action, or else some keys and the selection's place in the tree. */
function footer(view: View, painter: Painter): string[] {
  const { notice, outline } = view;
  if (notice) {
    const [text, style] = notice;
    return wrap(text, painter.width - 2, MAX_NOTICE_LINES).map((line) => painter.line([[` ${line}`, style]]));
  }
  const offered = hints(view).map(
    ([key, what]): Line => [
      [` ${key} `, "bold"],
      [`${what} `, "dim"],
    ],
  );
  // The last two say how to get help and how to leave, so those before them make room.
  while (offered.length > 2 && !painter.fits(offered.flat())) offered.splice(-3, 1);
  const place = outline.selected && !view.dialog?.fillsScreen ? `${outline.position}/${outline.visible.length} ` : "";
  return [painter.spread(offered.flat(), [[place, "dim"]])];
}

/** The keys that are of most use just now. */
function hints({ dialog, outline }: View): Hint[] {
  if (dialog) return [...(dialog.obsolete?.() ? [] : dialog.hints()), ["esc", "close"]];
  const entry = outline.selected?.entry;
  const offered: [applies: unknown, ...Hint][] = [
    [outline.selected, "enter", "details"],
    [entry?.phase === "blocked", "a", "answer"],
    [entry?.phase !== "blocked" && outline.entries.some(({ phase }) => phase === "blocked"), "n", "next question"],
    [!entry && outline.selected, "space", "fold"],
    [entry?.lines || entry?.status === "working", "d", "diff"],
    [entry?.kind === "agent" && entry.live, "s", "send"],
    [entry?.kind === "agent" && entry.live && entry.phase !== "blocked", "o", "attach"],
    [entry?.status === "running" || entry?.status === "active", "i", "pause"],
    [entry?.status === "paused" || (entry?.kind === "run" && entry.phase === "failed"), "r", "resume"],
    [entry?.live && entry.kind !== "loop", "x", "kill"],
    [true, "/", "filter"],
    [true, "?", "keys"],
    [true, "q", "quit"],
  ];
  return offered.flatMap(([applies, ...hint]) => (applies ? [hint] : []));
}
