import { readFileSync } from "node:fs";
import { Ajv, type ValidateFunction } from "ajv";
import { fullFormats } from "ajv-formats/dist/formats.js";

// Each test file compiles the envelope's schema anew, which these options make a third cheaper.
const ajv = new Ajv({ strict: false, formats: fullFormats, inlineRefs: false, code: { optimize: false } });
const validators = new Map<string, ValidateFunction>();

/** Throws unless the value is valid against that schema in schemas/, and has no key that the schema leaves out. */
export function assertPublished(name: string, value: unknown) {
  const validate =
    validators.get(name) ?? ajv.compile(JSON.parse(readFileSync(`schemas/${name}.json`, "utf8"), closed));
  validators.set(name, validate);
  if (validate(value)) return;
  const problems = JSON.stringify(validate.errors?.slice(0, 5));
  throw new Error(`Not a valid ${name}: ${problems}\n${JSON.stringify(value).slice(0, 4000)}`);
}

function closed(_key: string, schema: { type?: unknown; properties?: unknown } | null) {
  return schema?.type === "object" && schema.properties ? { additionalProperties: false, ...schema } : schema;
}
