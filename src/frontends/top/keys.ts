import type { Actions } from "./actions.js";
import { filterDialog, type Hint, helpDialog } from "./dialogs/dialog.js";
import type { View } from "./state/view.js";
import type { Key } from "./terminal/screen.js";

export interface Controls {
  view: View;
  actions: Actions;
  quit(): void;
  suspend(): void;
}

/** The names of the keys, how `?` writes them, their description, and their handler. */
type Binding = [names: string[], ...Hint, act: (controls: Controls) => void];

const BINDINGS: Binding[] = [
  [["up", "k"], "↑ k", "up", ({ view }) => view.outline.move(-1)],
  [["down", "j"], "↓ j", "down", ({ view }) => view.outline.move(1)],
  [["pageUp"], "pgup", "a page up", ({ view }) => view.outline.move(-view.outline.pageHeight)],
  [["pageDown"], "pgdn", "a page down", ({ view }) => view.outline.move(view.outline.pageHeight)],
  [["home", "g"], "home g", "to the first", ({ view }) => view.outline.move(Number.NEGATIVE_INFINITY)],
  [["end", "G"], "end G", "to the last", ({ view }) => view.outline.move(Number.POSITIVE_INFINITY)],
  [["n", "tab"], "n tab", "to the next that needs input", ({ view }) => toQuestion(view)],
  [["p"], "p", "to its parent", ({ view }) => toParent(view)],
  [["left", "h"], "← h", "fold, or go up a level", ({ view }) => foldOrClimb(view)],
  [["right", "l"], "→ l", "unfold", ({ view }) => foldSelection(view, () => false)],
  [["space"], "space", "fold or unfold", ({ view }) => foldSelection(view, (folded) => !folded)],
  [["z"], "z", "fold or unfold all", ({ view }) => foldAll(view)],
  [["enter"], "enter", "show or hide the details", ({ view }) => toggleDetails(view)],
  [["/"], "/", "filter", ({ view }) => openFilter(view)],
  [["escape"], "esc", "drop the filter or details", ({ view }) => back(view)],
  [["e"], "e", "show or hide older ended", ({ view }) => view.toggleEnded()],
  [["d"], "d", "show its diff", ({ actions }) => actions.diff()],
  [["a"], "a", "answer", ({ actions }) => actions.answer()],
  [["s"], "s", "send a message", ({ actions }) => actions.send()],
  [["o"], "o", "attach to its terminal", ({ actions }) => actions.attach()],
  [["i"], "i", "interrupt a turn, or pause", ({ actions }) => actions.interrupt()],
  [["r"], "r", "resume a run or a loop", ({ actions }) => actions.resume()],
  [["x"], "x", "kill, after confirming", ({ actions }) => actions.kill()],
  [["?"], "?", "these keys", ({ view }) => openHelp(view)],
  [["q"], "q ctrl-c", "quit; the agents go on", ({ quit }) => quit()],
];

export function press(controls: Controls, key: Key): void {
  const { view } = controls;
  const { dialog } = view;
  view.notice = null;
  if (key.name === "ctrl+c") controls.quit();
  else if (key.name === "ctrl+z") controls.suspend();
  else if (!dialog) BINDINGS.find(([names]) => names.includes(key.name))?.[3](controls);
  else if (key.name === "escape") {
    dialog.cancel?.();
    view.dialog = null;
  } else if (!dialog.obsolete?.() && dialog.press(key)) view.dialog = null;
}

function toQuestion(view: View): void {
  if (!view.outline.selectNext(({ phase }) => phase === "blocked")) view.notice = ["Nothing here needs input."];
}

function toParent(view: View): void {
  const parent = view.outline.selected?.entry?.parent;
  if (!parent) view.notice = ["It has no parent."];
  else if (!view.outline.selectNext(({ id }) => id === parent.id))
    view.notice = [`Its parent, ${parent.path}, is not listed.`];
}

function foldOrClimb({ outline }: View): void {
  const row = outline.selected;
  if (row && row.below.length > 0 && !outline.isFolded(row)) outline.fold([row], true);
  else if (row?.above) outline.select(row.above);
}

function foldSelection({ outline }: View, wanted: (folded: boolean) => boolean): void {
  const row = outline.selected;
  if (row) outline.fold([row], wanted(outline.isFolded(row)));
}

function foldAll({ outline }: View): void {
  outline.fold(outline.rows, !outline.rows.some((row) => outline.isFolded(row)));
}

function toggleDetails(view: View): void {
  view.showsDetails = !view.showsDetails;
}

function openFilter(view: View): void {
  const { outline } = view;
  view.dialog = filterDialog(outline.filter, (filter) => outline.setFilter(filter));
}

function back(view: View): void {
  if (view.outline.filter === "") view.showsDetails = false;
  else view.outline.setFilter("");
}

function openHelp(view: View): void {
  view.dialog = helpDialog(BINDINGS.map(([, keys, what]) => [keys, what]));
}
