import { type Blocked, blockedOn } from "../../contract/session.js";

/** Something on the screen that waits for a person's choice. */
export interface Dialog {
  text: string;
  options: string[];
  /** The index of the option that Enter would pick. */
  selected: number;
}

const CURSOR = /^( *)[\u276f\u203a>] (?=\S)/;
const FOOTER = /\b(enter|esc)(\/esc)? (to )?(confirm|continue|select|cancel|close)\b/i;
const NUMBERED = /^\d+\. /;

/** Reads a screen that has no prompt box. Null if it asks nothing, as while a TUI is starting. */
export function readDialog(screen: string): Dialog | null {
  const lines = screen.split("\n").map((line) => line.trimEnd());
  const at = lines.findLastIndex((line) => CURSOR.test(line));
  const cursor = lines[at] ?? "";
  const column = CURSOR.exec(cursor)?.[0].length ?? 0;
  const numbered = NUMBERED.test(cursor.slice(column));
  if (!numbered && !FOOTER.test(screen)) return null;
  const text = screenText(screen);
  if (at === -1) return { text, options: [], selected: -1 };
  const above = optionsAmong(lines.slice(0, at).reverse(), column, numbered).reverse();
  const options = [...above, cursor.slice(column), ...optionsAmong(lines.slice(at + 1), column, numbered)];
  return { text, options: options.map((option) => option.replace(NUMBERED, "")), selected: above.length };
}

/** Offers the dialog's options as a question, for `orcr agent answer`. */
export function blockedOnDialog({ text, options }: Dialog): Blocked {
  const choices = options.map((label) => ({ label, description: null }));
  const question = { id: "dialog", text: "Which option should be chosen?", options: choices, multiple: false };
  return blockedOn("unknown", text, { questions: choices.length > 0 ? [question] : [] });
}

/** The screen without its indentation, empty lines and horizontal rules. */
export function screenText(screen: string): string {
  const lines = screen.split("\n").map((line) => line.trim());
  return lines.filter((line) => !/^[\u2500-\u259f]*$/.test(line)).join("\n");
}

/** The options in the lines next to the cursor. A line that is indented further is only the description of one. */
function optionsAmong(lines: string[], column: number, numbered: boolean): string[] {
  const end = lines.findIndex((line) => (line === "" ? !numbered : line.search(/\S/) < column));
  return lines
    .slice(0, end === -1 ? undefined : end)
    .filter((line) => line.search(/\S/) === column)
    .map((line) => line.slice(column))
    .filter((option) => !numbered || NUMBERED.test(option));
}
