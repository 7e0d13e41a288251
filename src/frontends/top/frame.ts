import type { Line } from "../../services/tree/format.js";
import type { Row } from "../../services/tree/rows.js";
import { Table, tally, totalCost } from "../../services/tree/table.js";
import { nothingToShow } from "../../services/tree/text.js";
import { detailsPanel } from "./panels/details.js";
import { factsOf } from "./panels/facts.js";
import { footer } from "./panels/footer.js";
import type { View } from "./state/view.js";
import type { Painter } from "./terminal/paint.js";

/** The columns after the path need this much, which leaves a few words of activity. */
const BESIDE_PATH = 52;
const MIN_PATH_WIDTH = 20;
/** The header, a gap and the table's heading. */
const HEAD_HEIGHT = 3;
const ROWS_ABOVE_DIALOG = 2;
const MAX_DETAILS_HEIGHT = 18;
const RELATION_MARKS = { parent: "↑", child: "↓" };

/** The screen's lines at some time. Only the ages depend on it: all else is worked out once, beforehand. */
export type Frame = (now: number) => string[];

export function compose(view: View, painter: Painter, height: number): Frame {
  const foot = footer(view, painter);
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
  const table = new Table(outline.rows, Math.max(painter.width - BESIDE_PATH, MIN_PATH_WIDTH));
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
  const details = detailsPanel(painter, height, row.path, factsOf(call.runtime, row));
  return (now) => fill(details(now), height);
}

function fill(lines: string[], height: number): string[] {
  return Array.from({ length: height }, (_, at) => lines[at] ?? "");
}
