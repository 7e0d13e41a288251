import type { Line } from "../../../services/tree/format.js";
import type { Hint } from "../dialogs/dialog.js";
import type { View } from "../state/view.js";
import { type Painter, wrap } from "../terminal/paint.js";

const MAX_NOTICE_LINES = 3;

/** What came of the last action, or else some keys and the selection's place in the tree. */
export function footer(view: View, painter: Painter): string[] {
  const { notice, outline } = view;
  if (notice) {
    const [text, style] = notice;
    return wrap(text, painter.width - 2, MAX_NOTICE_LINES).map((line) => painter.line([[` ${line}`, style]]));
  }
  const keys = hints(view).flatMap(
    ([key, what]): Line => [
      [` ${key} `, "bold"],
      [`${what} `, "dim"],
    ],
  );
  const place = outline.selected ? `${outline.position}/${outline.visible.length} ` : "";
  return [painter.spread(keys, [[place, "dim"]])];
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
