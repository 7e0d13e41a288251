import type { Line } from "../tree/line.js";
import type { Row } from "../tree/rows.js";
import { tally, totalCost } from "../tree/summary.js";
import { Table } from "../tree/table.js";
import { nothingToShow } from "../tree/text.js";
import type { Hint } from "./dialogs/dialog.js";
import { type Painter, wrap } from "./paint.js";
import { detailsPanel } from "./panels/details.js";
import { factsOf } from "./panels/facts.js";
import type { View } from "./view.js";

/** The columns after the path need this much, which leaves a few words of activity. */
const BESIDE_PATH = 52;
const MIN_PATH_WIDTH = 20;
/** The header, the table's heading, and a few rows, which no panel covers. */
const ABOVE_PANEL = 5;
const KIN_MARKS = { parent: "↑", child: "↓" };

/** One whole screen, a string to a line. */
export function frame(view: View, painter: Painter, height: number): string[] {
  const foot = footer(view, painter);
  const below = [...panel(view, painter, height - foot.length), ...foot];
  const above = [header(view, painter), ...tree(view, painter, Math.max(height - below.length - 2, 0))];
  const gap = Array<string>(Math.max(height - above.length - below.length, 0)).fill("");
  return [...above, ...gap, ...below].slice(-height);
}

function header({ outline, options }: View, painter: Painter): string {
  const scope = [options.pattern, options.all && "all", outline.filter && `/${outline.filter}`].filter(Boolean);
  const right: Line = [[scope.map((part) => `${part}  `).join(""), "cyan"], [`${totalCost(outline.entries)} `]];
  return painter.spread([[" orcr  ", "bold"], ...tally(outline.entries)], right);
}

function tree(view: View, painter: Painter, height: number): string[] {
  const { outline } = view;
  if (outline.visible.length === 0) {
    const why = outline.entries.length > 0 ? "Nothing passes the filter." : nothingToShow(view.options.pattern);
    return ["", painter.line([[`  ${why}`, "dim"]])];
  }
  view.pageHeight = Math.max(height, 1);
  const table = new Table(outline.rows, Math.max(painter.width - BESIDE_PATH, MIN_PATH_WIDTH));
  const kin = outline.kin();
  const now = Date.now();
  const paintRow = (row: Row): string => {
    const folded = outline.isFolded(row);
    if (row === outline.selected) return painter.bar([["› "], ...table.line(row, { now, folded })]);
    const relation = kin.get(row.key);
    const line = table.line(row, { now, folded, nameStyle: relation && "magenta" });
    return painter.line([[`${relation ? KIN_MARKS[relation] : " "} `, "magenta"], ...line]);
  };
  return [painter.line([["  "], ...table.heading()]), ...outline.page(height).map(paintRow)];
}

function panel({ dialog, showsDetails, outline, call }: View, painter: Painter, room: number): string[] {
  const lapsed = dialog?.lapsed?.();
  // It stays open, or what is still being typed would act as keys.
  if (lapsed) return [painter.rule(lapsed)];
  if (dialog) return dialog.lines(painter, room - ABOVE_PANEL);
  const row = outline.selected;
  if (!showsDetails || !row) return [];
  // Of one height whatever is selected, so that the tree holds still.
  const height = Math.min(Math.floor(room / 2), 18);
  const lines = detailsPanel(painter, height, row.path, factsOf(call.runtime, row));
  return [...lines, ...Array<string>(height - lines.length).fill("")];
}

function footer(view: View, painter: Painter): string[] {
  const { notice, outline, pageHeight } = view;
  if (notice) return wrap(notice[0], painter.width - 2, 3).map((line) => painter.line([[` ${line}`, notice[1]]]));
  const keys = hints(view).flatMap(
    ([key, what]): Line => [
      [` ${key} `, "bold"],
      [`${what} `, "dim"],
    ],
  );
  const place = outline.visible.length > pageHeight ? `${outline.position}/${outline.visible.length} ` : "";
  return [painter.spread(keys, [[place, "dim"]])];
}

/** The keys that are of most use just now. */
function hints({ dialog, outline }: View): Hint[] {
  if (dialog) return [...(dialog.lapsed?.() ? [] : dialog.hints()), ["esc", "close"]];
  const entry = outline.selected?.entry;
  const offered: [applies: unknown, ...Hint][] = [
    [outline.selected, "enter", "details"],
    [entry?.phase === "blocked", "a", "answer"],
    [entry?.phase !== "blocked" && outline.entries.some(({ phase }) => phase === "blocked"), "n", "next question"],
    [!entry && outline.selected, "space", "fold"],
    [entry?.kind === "agent" && entry.live, "s", "send"],
    [entry?.live, "x", "kill"],
    [true, "/", "filter"],
    [true, "?", "keys"],
    [true, "q", "quit"],
  ];
  return offered.flatMap(([applies, ...hint]) => (applies ? [hint] : []));
}
