import { z } from "zod/v3";
import { labelOf, type Parameter, parametersOf, usageOf } from "./parameters.js";
import { COMMON_ERRORS, type NamedVerb } from "./verb.js";

const parameterSchema = z.lazy(() =>
  z.object({
    name: z.string().describe("The flag, or the argument's name in the usage."),
    short: z.string().nullable(),
    type: z.enum(["boolean", "number", "duration", "string"]),
    choices: z.array(z.string()).nullable(),
    required: z.boolean(),
    repeatable: z.boolean(),
    description: z.string(),
  }),
);

export const verbSchema = z.lazy(() =>
  z.object({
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
  }),
);
export type VerbDescription = z.infer<typeof verbSchema>;

const switchNamed = (key: string, description: string): Parameter => {
  const unset = { short: null, choices: null, required: false, repeatable: false };
  return { ...unset, key, flag: `--${key}`, type: "boolean", description };
};

/** A verb's own parameters, and those that the command line adds. */
export function commandLineOf(verb: NamedVerb): Parameter[] {
  return [
    ...parametersOf(verb),
    ...(verb.streams ? [switchNamed("stream", "Print NDJSON lines as things happen, before the envelope.")] : []),
    switchNamed("json", "Print the envelope on one line, also on a terminal."),
  ];
}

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
