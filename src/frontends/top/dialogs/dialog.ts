import { Input } from "@earendil-works/pi-tui";
import type { Line } from "../../../contract/styled-text.js";
import type { Painter } from "../../terminal/paint.js";
import type { Key } from "../terminal/screen.js";

export type Hint = [keys: string, what: string];

/** Something below the tree that takes the keys until it is done. Escape closes any. */
export interface Dialog {
  /** Set if it takes the tree's place too. */
  fillsScreen?: boolean;
  hints(): Hint[];
  lines(painter: Painter, maxHeight: number): string[];
  /** Returns whether it is done. */
  press(key: Key): boolean;
  cancel?(): void;
  /** Why it no longer applies, if so. */
  obsolete?(): string | null;
}

/** A line of text that is being typed, with the usual editing keys. */
export class Field {
  private readonly input = new Input();

  get text(): string {
    return this.input.getValue().trim();
  }

  press({ data }: Pick<Key, "data">): void {
    this.input.handleInput(data);
  }

  line({ width }: Painter): string {
    return ` ${this.input.render(width - 1).join("")}`;
  }
}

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

const COLUMN_WIDTH = 39;
const KEYS_WIDTH = 11;

/** Lists the keys in as many columns as fit. Any key closes it. */
export function helpDialog(keys: Hint[]): Dialog {
  return {
    hints: () => [],
    lines(painter) {
      const columns = Math.max(Math.floor(painter.width / COLUMN_WIDTH), 1);
      const lines = Array.from({ length: Math.ceil(keys.length / columns) }, (): Line => []);
      for (const [at, [label, what]] of keys.entries())
        lines[at % lines.length]?.push(
          [` ${label}`.padEnd(KEYS_WIDTH), "bold"],
          [what.padEnd(COLUMN_WIDTH - KEYS_WIDTH)],
        );
      return [
        painter.rule("Keys", "↑ and ↓ mark the selection's parent and children"),
        ...lines.map((line) => painter.line(line)),
      ];
    },
    press: () => true,
  };
}
