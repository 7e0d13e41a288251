import { ApiError } from "./wire.js";

const NAMES: Record<string, string> = {
  enter: "Enter",
  esc: "Escape",
  tab: "Tab",
  backspace: "BSpace",
  space: "Space",
  up: "Up",
  down: "Down",
  left: "Left",
  right: "Right",
  "shift+tab": "BTab",
};
const ARROWS: Record<string, string> = { up: "A", down: "B", right: "C", left: "D" };
const REPORTS_EVENT_TYPES = 2;

/** The flags of the Kitty keyboard protocol that a program has left in force, going by all that it has printed. */
export function kittyFlags(output: string) {
  const stack: number[] = [];
  for (const sequence of output.split("\x1b[")) {
    const [, action, number] = /^([<>?])(\d*)u/.exec(sequence) ?? [];
    // herdr says yes to this query, and tmux says nothing. So a program that only asks gets what it would turn on.
    if (action === "?" && stack.length === 0) stack.push(1);
    if (action === ">") stack.push(Number(number));
    if (action === "<") stack.splice(-Number(number || 1));
  }
  return stack.at(-1) ?? 0;
}

/** The arguments with which `send-keys` presses one of herdr's keys. */
export function tmuxKey(key: string, flags: number) {
  if (!NAMES[key] && !/^(ctrl\+)?.$/.test(key)) throw new ApiError("invalid_key", `unsupported key ${key}`);
  const sequence = flags ? kittySequence(key, flags & REPORTS_EVENT_TYPES ? ":1" : "") : null;
  return sequence ? ["-l", "--", `\x1b[${sequence}`] : ["--", NAMES[key] ?? key.replace("ctrl+", "C-")];
}

/** Null for text, Enter, Tab and Backspace, which keep their old bytes. */
function kittySequence(key: string, event: string) {
  if (key.startsWith("ctrl+")) return `${key.codePointAt(5)};5${event}u`;
  if (key === "shift+tab") return "9;2u";
  if (ARROWS[key]) return `${event && `1;1${event}`}${ARROWS[key]}`;
  return key === "esc" ? "27u" : null;
}
