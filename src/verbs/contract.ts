import { z } from "zod/v3";
import { resultKind } from "../contract/envelope.js";
import { OrcrError } from "../contract/errors.js";
import { choiceHint } from "../contract/suggest.js";
import { orcrVersion } from "../os/processes/programs.js";
import { contractSchema, describeContract, describeVerb, verbSchema } from "./shared/describe.js";
import { text, toggle } from "./shared/inputs.js";
import { publishedSchemas } from "./shared/json-schemas.js";
import { defineVerb } from "./shared/verb.js";

const contractResult = resultKind("contract", () => ({ ...contractSchema.shape, version: z.string() }));
const verbResult = resultKind("verb", () => ({ verb: verbSchema }));
const schemaResult = resultKind("schema", () => ({ name: z.string(), schema: z.record(z.unknown()) }));

const input = {
  verb: text.optional().describe("Give only this verb, with its parameters and examples."),
  schema: text.optional().describe("Give only this schema: envelope, event, manifest, config, or a kind of result."),
  full: toggle.describe("Include every verb's parameters and examples, and every schema."),
};

export default defineVerb<typeof input, unknown>({
  summary: "Describe every verb, error, variable and schema, as JSON.",
  details:
    "The plain form is compact. `--verb` gives all about one verb, `--schema` one JSON Schema, and `--full` everything.",
  examples: [
    ["Read about one verb", "orcr contract --verb 'agent ask'"],
    ["Save the envelope's schema", "orcr contract --schema envelope | jq .result.schema"],
  ],
  input,
  exclusive: [["verb", "schema"]],
  results: [contractResult, verbResult, schemaResult],
  errors: ["not_found"],
  async run({ verb, schema, full = false }, context) {
    const verbs = await context.verbs();
    if (verb !== undefined) {
      const found = pick("verb", verb, Object.fromEntries(verbs.map((one) => [one.name, one])));
      return { kind: verbResult.kind, result: { verb: describeVerb(found, { full: true }) } };
    }
    if (schema !== undefined) {
      const found = pick("schema", schema, publishedSchemas(verbs));
      return { kind: schemaResult.kind, result: { name: schema, schema: found } };
    }
    return { result: { version: orcrVersion(), ...describeContract(verbs, { full }) } };
  },
});

function pick<Item>(what: string, name: string, items: Record<string, Item>): Item {
  if (Object.hasOwn(items, name)) return items[name] as Item;
  throw new OrcrError("not_found", `There is no ${what} named "${name}".`, {
    hint: choiceHint(name, Object.keys(items)),
  });
}
