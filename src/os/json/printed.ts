import type { ZodType, ZodTypeDef } from "zod/v3";
import { isObject, parseJson } from "./json.js";

// Reads a program's output through a wrapper, such as a version manager's shim. A wrapper may print banners, colours
// and a terminal title before and after the program, and need not end them with a newline.

/** A title or another string for the terminal, a colour or a cursor's move, and any shorter escape. */
// biome-ignore lint/suspicious/noControlCharactersInRegex: Node's own stripper leaves a title that has a space.
const ESCAPES = /\x1b(?:[\]PX^_k][^\x07\x1b]*(?:\x07|\x1b\\)|\[[0-?]*[ -/]*[@-~]|[ -/]*[0-~])/g;

/** Each false start may cost a pass over the whole text. */
const MAX_FALSE_STARTS = 100;

/**
 * The version in the output of `--version`. `form` is the program's own line, with the version as its one group. A
 * whole line counts before the end of a longer one. Null if there is none, or if the lines that count disagree.
 */
export function versionIn(printed: string, form: RegExp): string | null {
  const lines = printed.replace(ESCAPES, "").split(/[\r\n]/);
  const versionsAfter = (start: string): string[] => {
    const pattern = new RegExp(`${start}${form.source}$`);
    return [...new Set(lines.flatMap((line) => pattern.exec(line.trim())?.[1] ?? []))];
  };
  const [version = null, another] = [versionsAfter("^"), versionsAfter("(?<!\\d\\.?)")].find(([one]) => one) ?? [];
  return another ? null : version;
}

/** The JSON objects that fit the schema, whatever text lies around them. One within another doesn't count. */
export function documentsIn<Document>(printed: string, schema: ZodType<Document, ZodTypeDef, unknown>): Document[] {
  return objectsIn(printed).flatMap((object) => schema.safeParse(object).data ?? []);
}

/**
 * Makes a reader for the lines of a protocol whose messages are JSON objects with one of these keys. Until the first
 * message, other text may share its line. After that such a line is a log, which may quote a message, and is skipped.
 */
export function messageReader(keys: string[]): (line: string) => object[] {
  let hasBegun = false;
  return (line) => {
    const whole = parseJson(line) ?? parseJson(line.replace(ESCAPES, ""));
    const found = whole !== undefined || hasBegun ? [whole] : objectsIn(line);
    const messages = found.filter(isObject).filter((object) => keys.some((key) => key in object));
    hasBegun ||= messages.length > 0;
    return messages;
  };
}

function objectsIn(printed: string): unknown[] {
  const text = printed.replace(ESCAPES, "");
  const opening = /\{\s*"/g;
  const objects: unknown[] = [];
  for (let falseStarts = 0; falseStarts < MAX_FALSE_STARTS; ) {
    const start = opening.exec(text)?.index;
    if (start === undefined) break;
    const json = bracedAt(text, start);
    const object = parseJson(json);
    if (object === undefined) falseStarts += 1;
    else {
      objects.push(object);
      opening.lastIndex = start + json.length;
    }
  }
  return objects;
}

/** The text from the brace at `start` to the one that closes it. Empty if none does. */
function bracedAt(text: string, start: number): string {
  let depth = 0;
  let inString = false;
  for (let at = start; at < text.length; at++) {
    const char = text[at];
    if (char === '"') inString = !inString;
    else if (inString) at += char === "\\" ? 1 : 0;
    else if (char === "{") depth += 1;
    else if (char === "}" && --depth === 0) return text.slice(start, at + 1);
  }
  return "";
}
