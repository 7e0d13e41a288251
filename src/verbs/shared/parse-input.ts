import { z } from "zod/v3";
import { OrcrError } from "../../contract/errors.js";
import { choiceHint } from "../../contract/suggest.js";
import { describeIssue } from "../../contract/zod.js";
import { labelOf, parameterOf, usageOf } from "./parameters.js";
import type { NamedVerb } from "./verb.js";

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
