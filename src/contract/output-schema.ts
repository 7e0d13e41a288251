import { Ajv, type ErrorObject, type ValidateFunction } from "ajv";
import { Ajv2019 } from "ajv/dist/2019.js";
import { Ajv2020 } from "ajv/dist/2020.js";
import { fullFormats } from "ajv-formats/dist/formats.js";
import { clip } from "./clip.js";
import { messageOf, OrcrError } from "./errors.js";

const MAX_PROBLEMS = 20;
/** Keywords whose value is schemas by name, and those whose value is data. */
const NAMING = ["properties", "patternProperties", "dependentSchemas", "dependencies", "$defs", "definitions"];
const LITERAL = ["const", "enum", "default", "examples", "dependentRequired"];

/** Gives what is wrong with a value, or null. */
type Validator = (value: unknown) => string | null;

/** Compiles a caller's JSON Schema: draft 7 if it names that or an older one, 2019-09 if it says so, else 2020-12. */
export function compileOutputSchema({ $schema, $async, ...schema }: Record<string, unknown>): Validator {
  const Dialect = /draft-0\d/.test(String($schema)) ? Ajv : /2019-09/.test(String($schema)) ? Ajv2019 : Ajv2020;
  const ajv = new Dialect({ strict: false, allErrors: true, logger: false, formats: fullFormats });
  requireSchemaItself(ajv, schema);
  let validate: ValidateFunction;
  try {
    // The first problem is the cause. The rest are the meta-schema's other ways to read the same value.
    if (!ajv.validateSchema(schema)) throw new Error(describe("schema", ajv.errors?.slice(0, 1)));
    requireExactSpelling(Object.keys(ajv.RULES.keywords), schema);
    validate = ajv.compile(schema);
  } catch (thrown) {
    throw new OrcrError("invalid_input", `The --schema is not a JSON Schema that orcr can use: ${messageOf(thrown)}`, {
      hint: "Give a self-contained schema of draft 7, 2019-09 or 2020-12.",
    });
  }
  return (value) => (validate(value) ? null : describe("answer", validate.errors?.slice(0, MAX_PROBLEMS)));
}

/** An example of the answer, or an API's wrapper around a schema, would compile and then let anything pass. */
function requireSchemaItself(ajv: Ajv, schema: object): void {
  const keys = Object.keys(schema);
  const stray = keys.find((key) => !ajv.RULES.keywords[key]);
  if (stray === undefined || keys.some((key) => ajv.getKeyword(key))) return;
  throw new OrcrError(
    "invalid_input",
    `The --schema would accept any answer: "${stray}" is no keyword of JSON Schema.`,
    {
      hint: 'Give the schema itself, such as {"type": "object", "properties": {…}, "required": […]}.',
    },
  );
}

/** An unknown keyword is ignored, so `Required` or `min_length` would let pass what it was meant to stop. */
function requireExactSpelling(keywords: string[], schema: unknown): void {
  const loosely = (word: string): string => word.toLowerCase().replace(/[\s_-]/g, "");
  for (const part of [schema].flat()) {
    if (typeof part !== "object" || part === null) continue;
    for (const [key, value] of Object.entries(part)) {
      if (!keywords.includes(key)) {
        const meant = keywords.find((keyword) => loosely(keyword) === loosely(key));
        if (meant) throw new Error(`"${key}" would be ignored: the keyword is "${meant}"`);
      } else if (!LITERAL.includes(key)) {
        requireExactSpelling(keywords, NAMING.includes(key) ? Object.values(value) : value);
      }
    }
  }
}

/** Ajv's own words leave out what whoever mends the value needs most: which property, and which values. */
function describe(root: string, errors: ErrorObject[] = []): string {
  const sentences = errors.map(({ instancePath, message, params }) => {
    const named =
      params.additionalProperty ?? params.unevaluatedProperty ?? params.allowedValues ?? params.allowedValue;
    return `${root}${instancePath} ${message}${named === undefined ? "" : `: ${clip(JSON.stringify(named))}`}`;
  });
  return sentences.join("; ");
}
