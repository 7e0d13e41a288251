import { Ajv, type ValidateFunction } from "ajv";
import { Ajv2020 } from "ajv/dist/2020.js";
import { fullFormats } from "ajv-formats/dist/formats.js";
import { messageOf, OrcrError } from "./errors.js";

/** Gives what is wrong with a value, or null. */
export type Validator = (value: unknown) => string | null;

/** Compiles a caller's JSON Schema: draft 7 if it says so or names an older one, else 2020-12. */
export function compileOutputSchema({ $schema, $async, ...schema }: Record<string, unknown>): Validator {
  const Dialect = /draft-0\d/.test(String($schema)) ? Ajv : Ajv2020;
  const ajv = new Dialect({ strict: false, allErrors: true, logger: false, formats: fullFormats });
  let validate: ValidateFunction;
  try {
    validate = ajv.compile(schema);
  } catch (thrown) {
    throw new OrcrError("invalid_input", `The --schema is not a JSON Schema that orcr can use: ${messageOf(thrown)}`, {
      hint: "Give a self-contained schema of draft 7 or 2020-12.",
    });
  }
  return (value) => (validate(value) ? null : ajv.errorsText(validate.errors?.slice(0, 20), { dataVar: "answer" }));
}
