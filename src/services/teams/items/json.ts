import { createScanner } from "jsonc-parser";
import { clip } from "../../../contract/clip.js";
import { isObject, parseJson } from "../../../os/json/json.js";
import { parseJsonc } from "../../../os/json/jsonc.js";
import { wouldChange } from "../../../os/json/numbers.js";
import { keyFor } from "../template.js";
import { type List, listError } from "./list.js";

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

/** Where APIs put a list, beside a count or a cursor. */
const WRAPPER = /^(items|results?|data|values?|rows|records|entries|nodes|list|output)$/i;
const DEEPEST_WRAPPER = 5;

/** The items among the values that a JSON or YAML text holds. */
export function itemsIn(values: unknown[], list: List): unknown[] {
  const { format, label } = list;
  if (format === "jsonl") return values;
  const isStream = !format && /^(jsonl|ndjson)$/.test(label);
  const [only] = values;
  if (values.length === 1 && isObject(only)) return isStream ? values : unwrap(only, list);
  if (!values.every(Array.isArray)) return values;
  // Pages of a list, as `gh api --paginate` prints them.
  if (values.length === 1 || format || values.flat().every(isObject)) return values.flat();
  if (isStream || list.fields.length > 0) return values;
  throw listError(
    `it has ${values.length} arrays, which may be items or parts of one list`,
    "Pass --items-format jsonl to make each an item, or --items-format json to join them.",
  );
}

/** A lone object is either the only item or a wrapper around the list. The prompt's fields decide, or else its keys. */
function unwrap(object: Record<string, unknown>, { fields, format, warn }: List): unknown[] {
  const lists = listsIn(object, []);
  const fits = (value: unknown): boolean => fields.every((field) => keyFor(value, field) !== undefined);
  const fitting = lists.filter(({ items }) => (items.length === 0 ? !fits(object) || !fields.length : fits(items[0])));
  if (fitting.length === 0) return [object];
  const named = fitting.filter(({ path }) => WRAPPER.test(path.at(-1) ?? ""));
  const [chosen, other] = named.length > 0 ? named : fitting;
  const isWrapper =
    fields.length > 0 ? !fits(object) : named.length > 0 || Object.keys(object).length === 1 || format === "json";
  if (chosen && !other && isWrapper) {
    if (lists.length > 1) warn(`The items are those at ${clip(chosen.path.join("."))}. The other lists were left out.`);
    return chosen.items;
  }
  const paths = fitting.map(({ path }) => `.${path.join(".")}`);
  throw listError(
    `it is one object, which may be the item or hold the list, at ${clip(paths.join(" or "))}`,
    `Take the list out, as with jq ${clip(paths[0] ?? "", 80)}. For one item in JSON, pass --items-format jsonl.`,
  );
}

function listsIn(value: unknown, path: string[]): { path: string[]; items: unknown[] }[] {
  if (Array.isArray(value)) return [{ path, items: value }];
  if (!isObject(value) || path.length === DEEPEST_WRAPPER) return [];
  return Object.entries(value).flatMap(([key, part]) => listsIn(part, [...path, key]));
}
