import { z } from "zod/v3";
import { ERRORS } from "../../contract/errors.js";
import { LIMITS } from "../../contract/limits.js";
import { NOTES } from "../../contract/notes.js";
import { HOOK_VARIABLES, IDENTITY_VARIABLES, ITEM_VARIABLES, SETTING_VARIABLES } from "../../contract/variables.js";
import { outputDefinitions, publishedSchemas } from "./json-schemas.js";
import { commandLineOf, labelOf, usageOf } from "./parameters.js";
import { COMMON_ERRORS, type NamedVerb } from "./verb.js";

const parameterSchema = z.object({
  name: z.string().describe("The flag, or the argument's name in the usage."),
  short: z.string().nullable(),
  type: z.enum(["boolean", "number", "duration", "string"]),
  choices: z.array(z.string()).nullable(),
  required: z.boolean(),
  repeatable: z.boolean(),
  description: z.string(),
});

export const verbSchema = z.object({
  name: z.string(),
  usage: z.string(),
  summary: z.string(),
  kind: z.string().nullable().describe("The usual kind of its result. Null if it prints no envelope."),
  flags: z.array(z.string()),
  errors: z.array(z.string()).describe("Besides common_errors."),
  reference: z
    .object({
      details: z.string().nullable(),
      kinds: z.array(z.string()),
      parameters: z.array(parameterSchema),
      examples: z.array(z.object({ what: z.string(), command: z.string() })),
    })
    .nullable()
    .describe("With --verb or --full."),
});
export type VerbDescription = z.infer<typeof verbSchema>;

export function describeVerb(verb: NamedVerb, { full }: { full: boolean }): VerbDescription {
  const parameters = commandLineOf(verb);
  const reference = {
    details: verb.details ?? null,
    kinds: verb.results.map(({ kind }) => kind),
    parameters: parameters.map(({ key, flag, ...rest }) => ({ name: labelOf({ key, flag }), ...rest })),
    examples: verb.examples.map(([what, command]) => ({ what, command })),
  };
  return {
    name: verb.name,
    usage: usageOf(verb),
    summary: verb.summary,
    kind: reference.kinds[0] ?? null,
    flags: parameters.flatMap(({ flag }) => flag ?? []),
    errors: [...new Set(verb.errors)].filter((code) => !COMMON_ERRORS.includes(code)),
    reference: full ? reference : null,
  };
}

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

/** The schemas that nearly every caller needs. The rest cost an agent many tokens, so they need --full. */
const COMMONEST = ["turn", "agent_object", "blocked", "failure", "usage"];

export function describeContract(verbs: NamedVerb[], { full }: { full: boolean }): Contract {
  const definitions = Object.entries(outputDefinitions(verbs)).filter(([name]) => full || COMMONEST.includes(name));
  return {
    verbs: verbs.map((verb) => describeVerb(verb, { full })),
    common_errors: COMMON_ERRORS,
    exit_codes: Object.fromEntries(Object.entries(ERRORS).map(([code, { exit }]) => [code, exit])),
    variables: { ...SETTING_VARIABLES, ...IDENTITY_VARIABLES, ...ITEM_VARIABLES, ...HOOK_VARIABLES },
    limits: LIMITS,
    notes: NOTES,
    schemas: { names: Object.keys(publishedSchemas(verbs)), definitions: Object.fromEntries(definitions) },
  };
}
