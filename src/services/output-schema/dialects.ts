import { fullFormats } from "ajv-formats/dist/formats.js";
import { isMultiple } from "../../os/numbers.js";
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
import { compilePattern } from "./pattern.js";

// The validator, set up to read nothing but the schema that it is given.

const KEYWORD = "https://json-schema.org/keyword";
const ADDED = "urn:orcr:vocabulary";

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
