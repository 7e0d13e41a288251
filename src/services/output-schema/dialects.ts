import { fullFormats } from "ajv-formats/dist/formats.js";
import { messageOf } from "../../contract/errors.js";
import { isMultiple } from "../../os/json/numbers.js";
import {
  addKeyword,
  defineVocabulary,
  getKeyword,
  instanceValue,
  loadDialect,
  removeUriSchemePlugin,
  schemaValue,
  setShouldValidateSchema,
} from "./hyperjump.js";

// The validator, set up to read nothing but the schema that it is given.

const KEYWORD = "https://json-schema.org/keyword";
const ADDED = "urn:orcr:vocabulary";
const ANCHORS: Record<string, string> = { A: "(?<![^])", Z: "(?![^])", z: "(?![^])" };

/** For each answer that is being validated: the digits of the numbers that a double changes, by their JSON pointers. */
export const LONG_NUMBERS = new WeakMap<object, Map<string, string>>();

for (const scheme of ["http", "https", "file"]) removeUriSchemePlugin(scheme);
// Compiling a meta-schema would triple the time that this takes. normalize.ts checks the same.
setShouldValidateSchema(false);

addKeyword({ ...getKeyword(`${KEYWORD}/pattern`), compile: (schema) => compilePattern(schemaValue(schema)) });
addAssertion(
  `${KEYWORD}/multipleOf`,
  (divisor: number, value, digits) => typeof value !== "number" || isMultiple(digits ?? value, divisor),
);
addAssertion(`${ADDED}/format`, hasFormat);
defineVocabulary(ADDED, { format: `${ADDED}/format`, dependencies: `${KEYWORD}/draft-04/dependencies` });

/** Reads `items` as the drafts up to 2019-09 do: a list there is a tuple. */
export const OLDER = dialect("2019-09", ["core", "applicator", "validation"]);
export const NEWER = dialect("2020-12", ["core", "applicator", "validation", "unevaluated"]);

function dialect(draft: string, vocabularies: string[]): string {
  const id = `urn:orcr:dialect:${draft}`;
  const ids = [...vocabularies.map((name) => `https://json-schema.org/draft/${draft}/vocab/${name}`), ADDED];
  loadDialect(id, Object.fromEntries(ids.map((vocabulary) => [vocabulary, true])), true);
  return id;
}

function addAssertion<Setting>(
  id: string,
  passes: (setting: Setting, value: unknown, digits: string | undefined) => boolean,
): void {
  addKeyword<Setting>({
    id,
    compile: async (schema) => schemaValue(schema),
    interpret: (setting, instance) =>
      passes(setting, instanceValue(instance), LONG_NUMBERS.get(instance.root)?.get(instance.pointer)),
  });
}

/** A format that is unknown, or is for another type, passes. */
function hasFormat(name: string, value: unknown): boolean {
  const format = Object.hasOwn(fullFormats, name) && Reflect.get(fullFormats, name);
  const { type = "string", validate = format } = Object(format);
  if (typeof value !== type || typeof validate === "boolean") return true;
  return validate instanceof RegExp ? validate.test(String(value)) : validate(value);
}

/** A generated schema has patterns in its source language's syntax. Tries JavaScript's, then that of Go and Rust. */
export async function compilePattern(pattern: string): Promise<Pick<RegExp, "test">> {
  const [prefix = "", flags = ""] = /^\(\?([ims]+)\)/.exec(pattern) ?? [];
  try {
    return new RegExp(inJavaScript(pattern.slice(prefix.length)), `${flags}u`);
  } catch (thrown) {
    const { RE2JS } = await import("re2js");
    try {
      const compiled = RE2JS.compile(pattern);
      return { test: (text) => compiled.matcher(text).find() };
    } catch {
      throw new Error(messageOf(thrown));
    }
  }
}

/** Respells what JavaScript's Unicode mode refuses: needless escapes, and Python's anchors and named groups. */
export function inJavaScript(pattern: string): string {
  // The validator joins the patterns of an object's names into one, in which two groups can't share a name.
  const needsNames = /\\k<|\(\?P=/.test(pattern);
  const tokens = /\\[wds]-|\\(.)|\(\?P?<\w+>|\(\?P=(\w+)\)/gisu;
  return pattern.replace(tokens, (token, escaped?: string, group?: string) => {
    if (group) return `\\k<${group}>`;
    if (token.startsWith("(")) return needsNames ? token.replace("?P", "?") : "(";
    // The hyphen in [\w-.] makes no range.
    if (escaped === undefined) return token.replace("-", "\\x2d");
    if (/[a-zA-Z\d^$\\.*+?()[\]{}|/]/.test(escaped)) return ANCHORS[escaped] ?? token;
    return `\\u{${escaped.codePointAt(0)?.toString(16)}}`;
  });
}
