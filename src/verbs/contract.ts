import { z } from "zod/v3";
import { resultKind } from "../contract/envelope.js";
import { ERRORS, OrcrError } from "../contract/errors.js";
import { LIMITS } from "../contract/limits.js";
import { NOTES } from "../contract/notes.js";
import { choiceHint } from "../contract/suggest.js";
import { IDENTITY_VARIABLES, SETTING_VARIABLES } from "../contract/variables.js";
import { orcrVersion } from "../os/programs.js";
import { describeVerb, verbSchema } from "./shared/describe.js";
import { text, toggle } from "./shared/inputs.js";
import { outputDefinitions, publishedSchemas } from "./shared/json-schemas.js";
import { COMMON_ERRORS, defineVerb } from "./shared/verb.js";

const contractResult = resultKind("contract", () =>
  z.object({
    version: z.string(),
    verbs: z.array(verbSchema),
    common_errors: z.array(z.string()).describe("Those that any verb can have."),
    exit_codes: z.record(z.number().int()).describe("By error code. interrupted is 143 after SIGTERM."),
    variables: z.record(z.string()),
    limits: z.record(z.number()),
    notes: z.array(z.string()),
    schemas: z.object({
      names: z.array(z.string()).describe("What --schema takes."),
      definitions: z.record(z.unknown()).describe("Those of a turn; with --full, every output."),
    }),
  }),
);
const verbResult = resultKind("verb", () => z.object({ verb: verbSchema }));
const schemaResult = resultKind("schema", () => z.object({ name: z.string(), schema: z.record(z.unknown()) }));

/** What nearly every caller reads. An agent pays for the rest only if it asks. */
const COMMONEST = ["turn", "agent_object", "blocked", "failure", "usage"];

const input = {
  verb: text.optional().describe("Give only this verb, with its parameters and examples."),
  schema: text.optional().describe("Give only this schema: envelope, event, manifest, config, or a kind of result."),
  full: toggle.describe("Include every verb's parameters and examples, and every schema."),
};

export default defineVerb<typeof input, unknown>({
  summary: "Describe every verb, error, variable and schema, as JSON.",
  details: "The plain form is compact. `--verb` gives all about one verb, `--schema` one JSON Schema, and `--full` everything.",
  examples: [
    ["Read about one verb", "orcr contract --verb 'agent ask'"],
    ["Save the envelope's schema", "orcr contract --schema envelope | jq .result.schema"],
  ],
  input,
  results: [contractResult, verbResult, schemaResult],
  errors: ["not_found"],
  async run({ verb, schema, full = false }, context) {
    const verbs = await context.verbs();
    if (verb !== undefined) {
      const found = pick("verb", verb, Object.fromEntries(verbs.map((one) => [one.name, one])));
      return { kind: verbResult.kind, result: { verb: describeVerb(found, { full: true }) } };
    }
    const published = publishedSchemas(verbs);
    if (schema !== undefined) return { kind: schemaResult.kind, result: { name: schema, schema: pick("schema", schema, published) } };
    const definitions = Object.entries(outputDefinitions(verbs)).filter(([name]) => full || COMMONEST.includes(name));
    return {
      result: {
        version: orcrVersion(),
        verbs: verbs.map((one) => describeVerb(one, { full })),
        common_errors: COMMON_ERRORS,
        exit_codes: Object.fromEntries(Object.entries(ERRORS).map(([code, { exit }]) => [code, exit])),
        variables: { ...SETTING_VARIABLES, ...IDENTITY_VARIABLES },
        limits: LIMITS,
        notes: NOTES,
        schemas: { names: Object.keys(published), definitions: Object.fromEntries(definitions) },
      },
    };
  },
});

function pick<Item>(what: string, name: string, items: Record<string, Item>): Item {
  if (Object.hasOwn(items, name)) return items[name] as Item;
  throw new OrcrError("not_found", `There is no ${what} named "${name}".`, { hint: choiceHint(name, Object.keys(items)) });
}
