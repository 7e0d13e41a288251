import { clip } from "../contract/clip.js";
import { OrcrError } from "../contract/errors.js";
import { LIMITS } from "../contract/limits.js";
import { choiceHint } from "../contract/suggest.js";

const PLACEHOLDER = /\{(index|item(?:\.[\p{L}\p{N}_$@ -]+)*)\}/gu;

export function hasPlaceholder(template: string): boolean {
  return template.search(PLACEHOLDER) !== -1;
}

/** One prompt an item. The template is read once, so braces in an item are never taken for placeholders. */
export function fillTemplate(template: string, items: unknown[]): string[] {
  if (items.length > LIMITS.items) throw tooMuch(`There are ${items.length} items, and the most is ${LIMITS.items}`);
  // The odd ones are placeholders.
  const pieces = template.split(PLACEHOLDER);
  let total = 0;
  return items.map((item, index) => {
    let bytes = 0;
    const parts = pieces.map((piece, at) => {
      const part = at % 2 === 0 ? piece : textFor(piece, item, index);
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
  for (const field of placeholder.split(".").slice(1)) {
    if (typeof value !== "object" || value === null || !Object.hasOwn(value, field)) {
      const fields = typeof value === "object" ? Object.keys(value ?? {}).slice(0, 20) : [];
      const hint = fields.length > 0 ? choiceHint(field, fields) : "Fields need items that are JSON objects.";
      throw badItem(index, `has nothing for {${clip(placeholder, 80)}}`, hint);
    }
    value = Reflect.get(value, field);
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
