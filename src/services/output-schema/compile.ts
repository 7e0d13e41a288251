import { runInNewContext } from "node:vm";
import type { OutputUnit } from "@hyperjump/json-schema/draft-2020-12";
import { clip } from "../../contract/clip.js";
import { messageOf, OrcrError } from "../../contract/errors.js";
import { LIMITS } from "../../contract/limits.js";
import type { WrittenNumber } from "../../os/json/numbers.js";
import { LONG_NUMBERS } from "./dialects.js";
import {
  appendToPointer,
  compile,
  fromJs,
  getSchema,
  interpret,
  RetrievalError,
  registerSchema,
  schemaValue,
  unregisterSchema,
  valueAt,
} from "./hyperjump.js";
import { normalize, strayKey } from "./normalize.js";

const MAX_PROBLEMS = 20;
/** What a relative `$id` or `$ref` is resolved against. */
const BASE = "https://orcr.invalid/";

/** Gives what is wrong with a value, or null. `long` are its numbers that parsing has rounded. */
type Validator = (value: unknown, long?: WrittenNumber[]) => Promise<string | null>;
type Document = Awaited<ReturnType<typeof getSchema>>;

/** Compiles a caller's JSON Schema, of draft 4 to 2020-12. */
export async function compileOutputSchema(
  schema: Record<string, unknown>,
  limitMs: number = LIMITS.validation_ms,
): Promise<Validator> {
  const stray = strayKey(schema);
  if (stray !== undefined) {
    const hint = 'Give the schema itself, such as {"type": "object", "properties": {…}, "required": […]}.';
    const message = `The --schema would accept any answer: "${stray}" is no keyword of JSON Schema.`;
    throw new OrcrError("invalid_input", message, { hint });
  }
  try {
    const document = await load(schema);
    const compiled = await compile(document);
    const errorsIn = (value: unknown, long: WrittenNumber[] = []): OutputUnit[] => {
      const instance = fromJs(value as never);
      LONG_NUMBERS.set(instance, new Map(long.map(({ path, digits }) => [pointerTo(path), digits])));
      const validate = (): unknown => interpret(compiled, instance, "BASIC");
      // Nothing else can stop a pattern that backtracks without end.
      return runInNewContext("validate()", { validate }, { timeout: limitMs }).errors ?? [];
    };
    // A schema that refers to itself without end overflows on any value.
    errorsIn(null);
    return async (value, long) => {
      try {
        const problems = errorsIn(value, long).slice(0, MAX_PROBLEMS);
        return (await Promise.all(problems.map((error) => describe(error, value, document)))).join("; ") || null;
      } catch (thrown) {
        return `it can't be validated, since ${causeOf(thrown)}`;
      }
    };
  } catch (thrown) {
    const hint = "Give a self-contained schema of draft 4, 6, 7, 2019-09 or 2020-12.";
    const message = `The --schema is not a JSON Schema that orcr can use: ${clip(causeOf(thrown))}`;
    throw new OrcrError("invalid_input", message, { hint });
  }
}

/** The schema is nested in another, where its `$id` may be any URI. It is registered only for an instant. */
function load(given: Record<string, unknown>): Promise<Document> {
  const { schema, dialect } = normalize(given);
  registerSchema({ allOf: [{ $id: "schema", ...schema } as never] }, `${BASE}.outer`, dialect);
  const document = getSchema(`${BASE}.outer`);
  unregisterSchema(`${BASE}.outer`);
  return document;
}

function pointerTo(path: WrittenNumber["path"]): string {
  return path.reduce<string>((pointer, step) => appendToPointer(String(step), pointer), "");
}

function causeOf(thrown: unknown): string {
  if (thrown instanceof RangeError) return "it nests too deeply, or a $ref leads back to itself";
  if (Object(thrown).code === "ERR_SCRIPT_EXECUTION_TIMEOUT") return "that takes too long: a pattern may backtrack";
  const message = messageOf(thrown).replaceAll(`${BASE}schema#`, "#").replaceAll(BASE, "");
  return thrown instanceof RetrievalError ? `a $ref leads outside it. ${message}` : message;
}

/** Words an error for the model that must correct its answer: which property is wrong, and which values are allowed. */
async function describe(error: OutputUnit, answer: unknown, document: Document): Promise<string> {
  const pointer = decodeURI(error.instanceLocation.replace(/^#\*?/, ""));
  const subject = `${error.instanceLocation.startsWith("#*") ? "the name of " : ""}answer${pointer}`;
  if (error.keyword.endsWith("/evaluation/validate")) return `${subject} is not allowed`;
  const keyword = error.absoluteKeywordLocation.split("/").at(-1);
  const setting = schemaValue(await getSchema(error.absoluteKeywordLocation, document));
  const shown = (value: unknown): string => clip(JSON.stringify(value));
  switch (keyword) {
    case "type":
      return `${subject} must be ${[setting].flat().join(" or ")}`;
    case "enum":
      return `${subject} must be equal to one of the allowed values: ${shown(setting)}`;
    case "required": {
      const object = valueAt(pointer, answer as never) as object;
      const missing = (setting as string[]).filter((name) => !Object.hasOwn(object, name));
      return `${subject} lacks ${missing.map(shown).join(", ")}`;
    }
    case "anyOf":
    case "oneOf":
      return `${subject} must match ${keyword === "oneOf" ? "exactly " : ""}one of its alternatives`;
    default:
      return `${subject} must satisfy "${keyword}": ${shown(setting)}`;
  }
}
