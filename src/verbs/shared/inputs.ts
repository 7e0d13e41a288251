import { z } from "zod/v3";
import { durationSchema } from "../../contract/duration.js";
import { word } from "../../contract/zod.js";

// The parts that verbs' inputs are made of.

export const text = word.min(1, "expected some text");
export const index = z.number().int().min(0).max(Number.MAX_SAFE_INTEGER);
export const count = index.min(1);
export const dollars = z.number().positive().finite();
export const timeLimit = durationSchema.refine((ms) => ms > 0, "expected more than 0");
export const toggle = z.boolean().optional();

export const target = text.describe(
  "A path, a UUID or the first 8 or more digits of one, or a pattern with one match.",
);
export const targets = z.array(text).min(1).describe("Paths, UUIDs or patterns: * is one segment, ** any number.");
export const pattern = text.optional().describe("A path or pattern: * is one segment, ** any number.");

export const wait = durationSchema
  .optional()
  .describe("Stop waiting after this long; the work goes on. 0 returns at once.");
export const followWait = wait.describe("Stop following after this long; the work goes on.");
export const waitAlias = wait.describe("The same as --wait.");

/** A comma in brackets, as in `Bash(a,b)`, is part of its item. */
function splitAtCommas(list: string): string[] {
  const parts: string[] = [];
  let end = list.length;
  let inBrackets = false;
  for (let at = end - 1; at >= 0; at--) {
    if (list[at] === "(" || list[at] === ")") inBrackets = list[at] === ")";
    if (list[at] !== "," || inBrackets) continue;
    parts.push(list.slice(at + 1, end));
    end = at;
  }
  return [list.slice(0, end), ...parts.reverse()];
}

/** A list that may be given as repeated flags, with commas, or both. */
export function commaList<Item extends z.ZodTypeAny>(
  item: Item,
): z.ZodType<z.output<Item>[], z.ZodTypeDef, z.input<Item>[] | string> {
  const split = (value: unknown): unknown =>
    [value].flat().flatMap((one) => (typeof one === "string" ? splitAtCommas(one).map((part) => part.trim()) : one));
  return z.preprocess(split, z.array(item)) as z.ZodType<z.output<Item>[], z.ZodTypeDef, z.input<Item>[] | string>;
}

export const configKey = text.max(500).describe("A key, with dots between its parts, as in providers.codex.model.");
export const editProject = toggle.describe("Edit the project's .orcr/config.json rather than your own.");

export const workItemId = count.describe("The item's id, from `work add` or `work ls`.");
export const workTitle = text.max(500).regex(/\S/, "expected some text");
export const workNote = text.max(10_000);
