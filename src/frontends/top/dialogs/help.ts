import type { Line } from "../../../services/tree/line.js";
import type { Dialog, Hint } from "./dialog.js";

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
