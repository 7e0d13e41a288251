import { createScanner } from "jsonc-parser";
import { parseJson } from "../../../os/json.js";
import { parseJsonc } from "../../../os/jsonc.js";
import { wouldChange } from "../../../os/numbers.js";
import type { List } from "./list.js";
import { itemsIn } from "./values.js";

/** How a JSON array begins, even a faulty one, but not how a line such as "[bug] Fix it" or "[[...slug]].tsx" does. */
const ARRAY_START = /^\[[\s[]*(["'\u201c{\]]|\/[/*]|$|\n|(-?[\d.]+|true|false|null)\s*(,|\]\s*(,|\]|$)|$))/;
const TASK_BOX = /^\[ \] +\p{L}/u;
const OBJECT_START = /^\{\s*("|\/[/*]|\}\s*(\{|$))|^\{\n\s*[\w$]+: /;
const LEADING_COMMENTS = /^((\/\/|#(?=\s))[^\n]*\s*|\/\*(?:[^*]|\*(?!\/))*\*\/\s*){1,100}/;

export function isJson({ text }: List): boolean {
  const start = text.trim().replace(LEADING_COMMENTS, "");
  if (TASK_BOX.test(start)) return false;
  return ARRAY_START.test(start) || OBJECT_START.test(start) || Array.isArray(parseJson(start));
}

/** One JSON value or many, one a line or spread over lines as jq prints them. */
export function readJson(list: List): unknown[] {
  const text = list.text.replace(/^[ \t]*#([ \t].*)?$/gm, "");
  const scanner = createScanner(text, true);
  const values: unknown[] = [];
  let [start, depth, json] = [0, 0, ""];
  const finish = (): void => {
    // The second reading is the slow one, and gives the place of a fault.
    const inPlace = (): string =>
      text.slice(0, start).replace(/[^\n]/g, " ") + text.slice(start, scanner.getPosition());
    const value = parseJson(json);
    values.push(value === undefined ? parseJsonc(inPlace(), { name: "the item list" }) : value);
    json = "";
  };
  for (scanner.scan(); scanner.getTokenOffset() < text.length; scanner.scan()) {
    const token = text.slice(scanner.getTokenOffset(), scanner.getPosition());
    if (depth === 0 && token === ",") continue;
    if (depth === 0) start = scanner.getTokenOffset();
    if (token === "[" || token === "{") depth++;
    if (token === "]" || token === "}") depth--;
    const isTrailing = token === "," && ["]", "}"].includes(nextToken(text, scanner.getPosition()));
    if (!isTrailing) json += ` ${isInexact(token) ? `"${token}"` : token}`;
    if (depth <= 0) finish();
  }
  if (json !== "") finish();
  return itemsIn(values, list);
}

function nextToken(text: string, position: number): string {
  const scanner = createScanner(text, true);
  scanner.setPosition(position);
  scanner.scan();
  return text.charAt(scanner.getTokenOffset());
}

/** Whether a double would round this number. It is then kept as a string, so that the prompt gets its digits. */
function isInexact(token: string): boolean {
  if (!/^-?\d+(\.\d+)?(e[+-]?\d+)?$/i.test(token)) return false;
  return Math.abs(Number(token)) > Number.MAX_SAFE_INTEGER || wouldChange(token);
}
