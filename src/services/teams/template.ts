import { clip } from "../../contract/clip.js";
import { OrcrError } from "../../contract/errors.js";
import { LIMITS } from "../../contract/limits.js";
import { choiceHint } from "../../contract/suggest.js";
import { isDeeperThan } from "../../os/json/json.js";

const BRACES = /\{(index|item(?:\.[^{}\n]{1,200})?)\}/gu;
/** Other braces, such as `{item.run()}` in code, are placeholders only for a field of that very name. */
const PLAIN = /^(index|item(\.[\p{L}\p{M}\p{N}_$@ -]+)*)$/u;
const FIELDS_HINT =
  "Fields need objects, or a table with a header. For one with none, pass --items-format rows and use {item.0}.";

export function hasPlaceholder(template: string, item?: unknown): boolean {
  return placeholdersIn(template, item).length > 0;
}

/** What the template takes from an item: `a` for `{item.a.b}`. */
export function fieldsIn(template: string): string[] {
  return [...new Set(placeholdersIn(template).flatMap((placeholder) => placeholder.split(".")[1] ?? []))];
}

/** The value's own key of that name, or else its only key that differs just in case, spaces, _ and -. */
export function keyFor(value: unknown, field: string): string | undefined {
  if (typeof value !== "object" || value === null) return undefined;
  if (Object.hasOwn(value, field)) return field;
  const loosely = (name: string): string =>
    name
      .normalize()
      .toLowerCase()
      .replace(/[\s_-]/g, "");
  const [key, another] = Object.keys(value).filter((name) => loosely(name) === loosely(field));
  return another === undefined ? key : undefined;
}

function placeholdersIn(template: string, item?: unknown): string[] {
  return [...template.matchAll(BRACES)].map(([, inside = ""]) => inside).filter((inside) => fills(inside, item));
}

function fills(inside: string, item: unknown): boolean {
  return PLAIN.test(inside) || wholeKey(inside, item) !== undefined;
}

/** A column may have a name such as "Price ($)" or "user.name". */
function wholeKey(inside: string, item: unknown): string | undefined {
  return inside.startsWith("item.") ? keyFor(item, inside.slice("item.".length)) : undefined;
}

/** One prompt an item. The template is read once, so braces in an item or the appendix are never placeholders. */
export function fillTemplate(template: string, items: unknown[], appendix = ""): string[] {
  if (items.length > LIMITS.items) throw tooMuch(`There are ${items.length} items, and the most is ${LIMITS.items}`);
  // The odd ones were in braces.
  const pieces = template.split(BRACES);
  pieces[pieces.length - 1] += appendix;
  let total = 0;
  return items.map((item, index) => {
    if (isDeeperThan(LIMITS.output_depth, item))
      throw badItem(index, `nests over ${LIMITS.output_depth} levels deep`, "Flatten it.");
    let bytes = 0;
    const parts = pieces.map((piece, at) => {
      const part = at % 2 === 0 ? piece : fills(piece, items[0]) ? textFor(piece, item, index) : `{${piece}}`;
      bytes += Buffer.byteLength(part);
      if (bytes > LIMITS.prompt_bytes)
        throw tooMuch(`The prompt of item ${index} is over ${LIMITS.prompt_bytes} bytes`);
      return part;
    });
    total += bytes;
    if (total > LIMITS.items_prompt_bytes) throw tooMuch(`The prompts come to over ${LIMITS.items_prompt_bytes} bytes`);
    const prompt = parts.join("");
    if (prompt.trim() === "") throw badItem(index, "makes an empty prompt", "Take it out of the list.");
    return prompt;
  });
}

export function textFor(placeholder: string, item: unknown, index: number): string {
  if (placeholder === "index") return String(index);
  let value = item;
  const path = placeholder.split(".").slice(1);
  const whole = keyFor(item, path[0] ?? "") === undefined ? wholeKey(placeholder, item) : undefined;
  for (const field of whole === undefined ? path : [whole]) {
    const key = keyFor(value, field);
    if (key === undefined) {
      const fields = typeof value === "object" ? Object.keys(value ?? {}).slice(0, 20) : [];
      const hint = fields.length > 0 ? choiceHint(field, fields) : FIELDS_HINT;
      throw badItem(index, `has nothing for {${clip(placeholder, 80)}}`, hint);
    }
    value = Reflect.get(Object(value), key);
  }
  return typeof value === "string" ? value : toJson(value, index);
}

function toJson(value: unknown, index: number): string {
  const exact = (_key: string, part: unknown): unknown => {
    if (typeof part !== "number" || Math.abs(part) <= Number.MAX_SAFE_INTEGER) return part;
    throw badItem(index, "has a number too large to keep exact", "Write it as a string.");
  };
  return JSON.stringify(value, exact);
}

function badItem(index: number, problem: string, hint: string): OrcrError {
  return new OrcrError("invalid_input", `Item ${index} ${problem}.`, { hint, details: { index } });
}

function tooMuch(message: string): OrcrError {
  return new OrcrError("invalid_input", `${message}.`, {
    hint: "Split the list, or put the material in files and name those.",
  });
}
