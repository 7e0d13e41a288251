import { z } from "zod/v3";
import { durationSchema } from "../../contract/duration.js";
import { OrcrError } from "../../contract/errors.js";
import { choiceHint } from "../../contract/suggest.js";
import { FORMATS } from "../../contract/vocabulary.js";
import { describeIssue, unwrap } from "../../contract/zod.js";
import type { NamedVerb, Verb } from "./verb.js";

/** One key of a verb's input, as a command line gives it. */
export interface Parameter {
  key: string;
  /** Such as `--prompt-file`. Null if it is given only by position. */
  flag: string | null;
  short: string | null;
  type: "boolean" | "number" | "duration" | "string";
  choices: string[] | null;
  required: boolean;
  repeatable: boolean;
  description: string;
}

const SHORT_FLAGS: Record<string, string> = { agent: "-a", prompt: "-p" };

export function parametersOf(verb: Verb): Parameter[] {
  return Object.keys(verb.input).map((key) => parameterOf(verb, key));
}

/** A verb's own parameters, and those that the command line adds. */
export function commandLineOf(verb: Verb): Parameter[] {
  const unset = { short: null, choices: null, required: false, repeatable: false };
  const toggle = (key: string, description: string): Parameter => ({
    ...unset,
    key,
    flag: flagOf(key),
    type: "boolean",
    description,
  });
  return [
    ...parametersOf(verb),
    ...(verb.streams ? [toggle("stream", "Print NDJSON lines as things happen, before the envelope.")] : []),
    ...(verb.streams === "turns"
      ? [toggle("deltas", "With --stream, also print the text as the model writes it.")]
      : []),
    toggle("json", "Print the envelope on one line, also on a terminal."),
    toggle("brief", "Give only what a caller acts on, with long text cut."),
    {
      ...toggle("format", "text is for a person, and markdown for a job summary."),
      type: "string",
      choices: [...FORMATS],
    },
  ];
}

export function parameterOf(verb: Verb, key: string): Parameter {
  const schema = verb.input[key] as z.ZodTypeAny;
  const outer = unwrap(schema);
  const repeatable = outer instanceof z.ZodArray;
  const value = repeatable ? unwrap(outer.element) : outer;
  const positional = verb.positionals?.includes(key) ?? false;
  const short = SHORT_FLAGS[key] ?? null;
  return {
    key,
    flag: positional && short === null ? null : flagOf(key),
    short,
    type: typeOf(value),
    choices: value instanceof z.ZodEnum ? value.options : null,
    required: !(schema instanceof z.ZodOptional),
    repeatable,
    description: schema.description ?? "",
  };
}

export function flagOf(key: string): string {
  return `--${key.replace(/[A-Z]/g, (upper) => `-${upper.toLowerCase()}`)}`;
}

/** How messages and help name a parameter: `--wait`, or `TARGET`. */
export function labelOf({ flag, key }: Pick<Parameter, "flag" | "key">): string {
  return flag ?? key.toUpperCase();
}

/** Such as `orcr agent resume TARGET [PROMPT] [flags]`. */
export function usageOf(verb: Verb & { name: string }): string {
  const positionals = (verb.positionals ?? []).map((key) => {
    const { required, repeatable } = parameterOf(verb, key);
    const word = `${key === verb.trailing ? "-- " : ""}${key.toUpperCase()}${repeatable ? "…" : ""}`;
    return required ? word : `[${word}]`;
  });
  const needed = parametersOf(verb).filter(({ key, required }) => required && !verb.positionals?.includes(key));
  const flags = [...needed.map((one) => `${one.flag} ${placeholderOf(one)}`), "[flags]"];
  return ["orcr", verb.name, ...positionals.toSpliced(verb.trailing ? -1 : positionals.length, 0, ...flags)].join(" ");
}

/** What stands for a parameter's value in help, such as FILE for `promptFile`. */
export function placeholderOf({ key, type, choices }: Parameter): string {
  const noun = key.replace(/.*(?=[A-Z])/, "").toUpperCase();
  return choices?.join("|") ?? { boolean: "", number: "N", duration: "DURATION", string: noun }[type];
}

function typeOf(schema: z.ZodTypeAny): Parameter["type"] {
  if (schema instanceof z.ZodBoolean) return "boolean";
  if (schema instanceof z.ZodNumber) return "number";
  return schema === unwrap(durationSchema) ? "duration" : "string";
}

/** Checks each value against the verb's schema, and then how they go together. */
export function parseInput(verb: NamedVerb, input: unknown): Record<string, unknown> {
  const parsed = z.object(verb.input).strict().safeParse(input);
  if (!parsed.success) throw refusal(verb, input, parsed.error.issues[0] as z.ZodIssue);
  requireCompatible(verb, parsed.data);
  return parsed.data;
}

function requireCompatible(verb: NamedVerb, input: Record<string, unknown>): void {
  const isGiven = (key: string): boolean => input[key] !== undefined && input[key] !== false;
  const label = (key: string): string => labelOf(parameterOf(verb, key));
  for (const group of verb.exclusive ?? []) {
    const [one, other] = group.filter(isGiven).map(label);
    if (other) throw new OrcrError("usage", `${one} and ${other} don't go together.`, { hint: "Give one of them." });
  }
  for (const [key, needed] of Object.entries(verb.needs ?? {})) {
    if (!needed || !isGiven(key) || isGiven(needed)) continue;
    throw new OrcrError("usage", `${label(key)} needs ${label(needed)}.`, { hint: "Give both, or neither." });
  }
}

function refusal(verb: NamedVerb, input: unknown, issue: z.ZodIssue): OrcrError {
  const help = `See \`orcr ${verb.name} --help\`.`;
  const [key] = issue.path;
  if (key === undefined) {
    const unknown = issue.code === "unrecognized_keys" ? issue.keys[0] : undefined;
    const hint = unknown === undefined ? help : choiceHint(unknown, Object.keys(verb.input));
    return new OrcrError("usage", `${verb.name}: ${describeIssue(issue)}.`, { hint });
  }
  const parameter = parameterOf(verb, String(key));
  const label = labelOf(parameter);
  const usage = `Usage: ${usageOf(verb)}. ${help}`;
  if ((input as Record<string, unknown>)[key] === undefined) {
    return new OrcrError("usage", `${verb.name} needs ${label}.`, { hint: usage });
  }
  return new OrcrError("invalid_input", `${label}: ${describeIssue(issue)}.`, {
    // A wrong argument is often a right one in the wrong place.
    hint: parameter.flag === null ? usage : help,
    details: { input: key },
  });
}
