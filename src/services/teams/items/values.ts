import { clip } from "../../../contract/clip.js";
import { isObject } from "../../../os/json.js";
import { keyFor } from "../template.js";
import { type List, listError } from "./list.js";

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
