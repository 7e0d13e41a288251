import type { Line } from "../../../services/tree/format.js";
import { age } from "../../../services/tree/format.js";
import { type Painter, wrap } from "../terminal/paint.js";
import type { Facts } from "./facts.js";

const LABEL_WIDTH = 11;
const MAX_LINES_A_FACT = 4;
const MIN_TAIL = 3;

/** Each fact gets a line, then more as room allows. The end of the tail fills the rest. */
export function detailsPanel(
  painter: Painter,
  height: number,
  title: string,
  { note, facts, tail }: Facts,
): (now: number) => string[] {
  const known = facts.filter(([, text]) => text?.trim());
  const [tailLabel, recent] = tail ?? ["", []];
  let spare = height - 1 - known.length - Math.min(recent.length, MIN_TAIL);
  const stated = known.flatMap(([label, text, style]) => {
    const lines = wrap(text ?? "", painter.width - LABEL_WIDTH - 1, Math.min(Math.max(spare, 0) + 1, MAX_LINES_A_FACT));
    spare -= lines.length - 1;
    return labelled(
      label,
      lines.map((line): Line => [[line, style]]),
    );
  });
  const head = [painter.rule(title, note), ...stated.map((line) => painter.line(line))];
  const latest = recent.slice(Math.max(recent.length - (height - head.length), 0));
  return (now) => {
    const lines = latest.map(
      ({ at, line }): Line => (at === null ? line : [[age(now - at).padEnd(4), "dim"], ...line]),
    );
    return [...head, ...labelled(tailLabel, lines).map((line) => painter.line(line))];
  };
}

function labelled(label: string, lines: Line[]): Line[] {
  return lines.map((line, at) => [[` ${at === 0 ? label : ""}`.padEnd(LABEL_WIDTH), "dim"], ...line]);
}
