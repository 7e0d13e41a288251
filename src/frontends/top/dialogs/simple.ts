import type { Dialog } from "./dialog.js";
import { Field } from "./field.js";

export function messageDialog(path: string, send: (text: string) => void): Dialog {
  const field = new Field();
  return {
    hints: () => [["enter", "send"]],
    lines: (painter) => [painter.rule(`Send to ${path}`), field.line(painter)],
    press(key) {
      if (key.name !== "enter") field.press(key);
      else if (field.text !== "") send(field.text);
      return key.name === "enter" && field.text !== "";
    },
  };
}

/** It applies as it is typed. */
export function filterDialog(current: string, apply: (filter: string) => void): Dialog {
  const field = new Field();
  field.press({ data: current });
  return {
    hints: () => [["enter", "keep"]],
    lines: (painter) => [painter.rule("Filter", "by path, status, provider, activity or task"), field.line(painter)],
    press(key) {
      if (key.name === "enter") return true;
      field.press(key);
      apply(field.text);
      return false;
    },
    cancel: () => apply(""),
  };
}

/** Any key but y declines. */
export function confirmDialog(question: string, consequence: string, confirmed: () => void): Dialog {
  return {
    hints: () => [["y", "yes"]],
    lines: (painter) => [painter.rule(question), painter.line([[` ${consequence}`, "red"]])],
    press({ name }) {
      if (name === "y") confirmed();
      return true;
    },
  };
}
