import { Ajv, type ValidateFunction } from "ajv";
import { Ajv2019 } from "ajv/dist/2019.js";
import { Ajv2020 } from "ajv/dist/2020.js";
import { fullFormats } from "ajv-formats/dist/formats.js";
import { messageOf, OrcrError } from "./errors.js";

/** Gives what is wrong with a value, or null. */
export type Validator = (value: unknown) => string | null;

/** Compiles a caller's JSON Schema: draft 7 if it names that or an older one, 2019-09 if it says so, else 2020-12. */
export function compileOutputSchema({ $schema, $async, ...schema }: Record<string, unknown>): Validator {
  const Dialect = /draft-0\d/.test(String($schema)) ? Ajv : /2019-09/.test(String($schema)) ? Ajv2019 : Ajv2020;
  const ajv = new Dialect({ strict: false, allErrors: true, logger: false, formats: fullFormats });
  // An example of the answer, or an API's wrapper around a schema, would compile and then let anything pass.
  const keys = Object.keys(schema);
  const stray = keys.find((key) => !ajv.RULES.keywords[key]);
  if (stray !== undefined && !keys.some((key) => ajv.getKeyword(key))) {
    throw new OrcrError(
      "invalid_input",
      `The --schema would accept any answer: "${stray}" is no keyword of JSON Schema.`,
      {
        hint: 'Give the schema itself, such as {"type": "object", "properties": {…}, "required": […]}.',
      },
    );
  }
  let validate: ValidateFunction;
  try {
    validate = ajv.compile(schema);
  } catch (thrown) {
    throw new OrcrError("invalid_input", `The --schema is not a JSON Schema that orcr can use: ${messageOf(thrown)}`, {
      hint: "Give a self-contained schema of draft 7, 2019-09 or 2020-12.",
    });
  }
  return (value) => (validate(value) ? null : ajv.errorsText(validate.errors?.slice(0, 20), { dataVar: "answer" }));
}
