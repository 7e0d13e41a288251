import { z } from "zod/v3";
import { ERRORS } from "../../contract/errors.js";
import { LIMITS } from "../../contract/limits.js";
import { NOTES } from "../../contract/notes.js";
import { IDENTITY_VARIABLES, ITEM_VARIABLES, SETTING_VARIABLES } from "../../contract/variables.js";
import { describeVerb, verbSchema } from "./describe.js";
import { outputDefinitions, publishedSchemas } from "./json-schemas.js";
import { COMMON_ERRORS, type NamedVerb } from "./verb.js";

export const contractSchema = z.object({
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
});
export type Contract = z.infer<typeof contractSchema>;

/** What nearly every caller reads. An agent pays for the rest only if it asks. */
const COMMONEST = ["turn", "agent_object", "blocked", "failure", "usage"];

export function describeContract(verbs: NamedVerb[], { full }: { full: boolean }): Contract {
  const definitions = Object.entries(outputDefinitions(verbs)).filter(([name]) => full || COMMONEST.includes(name));
  return {
    verbs: verbs.map((verb) => describeVerb(verb, { full })),
    common_errors: COMMON_ERRORS,
    exit_codes: Object.fromEntries(Object.entries(ERRORS).map(([code, { exit }]) => [code, exit])),
    variables: { ...SETTING_VARIABLES, ...IDENTITY_VARIABLES, ...ITEM_VARIABLES },
    limits: LIMITS,
    notes: NOTES,
    schemas: { names: Object.keys(publishedSchemas(verbs)), definitions: Object.fromEntries(definitions) },
  };
}
