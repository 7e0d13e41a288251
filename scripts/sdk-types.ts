import { z } from "zod/v3";
import { zodToJsonSchema } from "zod-to-json-schema";
import { outputDefinitions } from "../src/verbs/shared/json-schemas.js";
import { parameterOf } from "../src/verbs/shared/parameters.js";
import type { NamedVerb } from "../src/verbs/shared/verb.js";
import { block, documented, printFields, printType, type Schema } from "./type-printer.js";

// The SDK's types are printed rather than inferred: that way they carry each description as a doc comment, have
// names where an editor shows them, and need no zod in a user's project.

const SDK_FOLDER = "src/frontends/sdk";
const HEADER = "// Generated from the verb table by `npm run generate`.";

/** The definitions that are more than the result of a verb. Any other is named after its kind: `TurnsResult`. */
const NAMES: Record<string, string> = {
  turn: "Turn",
  agent_object: "Agent",
  run_object: "Run",
  loop_object: "Loop",
  blocked: "Blocked",
  failure: "Failure",
  usage: "Usage",
  manifest: "Manifest",
  event: "AgentEvent",
  handle: "HandleLine",
  delta: "DeltaLine",
  delta_cut: "DeltaCutLine",
  transcript_message: "TranscriptLine",
  log_line: "LogLine",
};
const BASES: Record<string, string> = { agent_object: "AgentHandle", agent: "AgentHandle<Output>" };
/** What a verb streams, by the kind of its result. */
const LINES: Record<string, string> = { events: "AgentEvent", transcript: "TranscriptLine", log: "LogLine" };
const USUAL_LINES = "AgentEvent | HandleLine";
/** For a verb with several kinds of result: the input that brings about each, besides the usual one. */
const SELECTORS: Record<string, Record<string, Record<string, string>>> = {
  contract: { verb: { verb: "string" }, schema: { schema: "string" } },
  tick: { scheduler: { install: "true", uninstall: "true", print: "true" } },
  trace: { otlp: { otlp: "true" } },
};

/** The bases of the inputs of these verbs. Each has the fields that are the same in all, and in no base above it. */
const SHARED_INPUTS: Record<string, string[]> = {
  PromptOptions: [
    "agent run",
    "agent ask",
    "agent fork",
    "agent resume",
    "agent answer",
    "agent send",
    "fanout",
    "verify",
  ],
  TurnOptions: ["agent run", "agent ask", "agent fork", "agent resume", "fanout", "verify"],
  AgentOptions: ["agent run", "agent ask", "agent fork", "fanout", "verify"],
  NewAgentOptions: ["agent run", "agent ask", "fanout", "verify"],
  "TaskOptions<Output>": ["agent run", "agent ask", "agent fork", "agent resume", "fanout"],
  RightsOptions: ["agent run", "agent ask", "agent fork", "fanout"],
  RoleOptions: ["agent run", "agent ask", "fanout"],
  SingleTurnOptions: ["agent run", "agent ask", "agent fork", "agent resume"],
  SingleAgentOptions: ["agent run", "agent ask", "agent fork"],
  TeamOptions: ["fanout", "verify"],
  RunLimitOptions: ["workflow run", "workflow resume", "loop create"],
};

/** The generated files of the SDK, by path. */
export function sdkFiles(all: NamedVerb[]): Record<string, string> {
  const verbs = all.filter((verb) => !verb.cliOnly);
  const outputs = Object.entries(outputDefinitions(verbs)).filter(([name]) => !/^envelope$|_brief$/.test(name));
  const definitions = Object.fromEntries(outputs) as Record<string, Schema>;
  const named = (definition: string, output = ""): string =>
    (NAMES[definition] ?? `${pascalCase(definition)}Result`) + (hasOutput(definition, definitions) ? output : "");
  const kinds = [...new Set(verbs.flatMap((verb) => verb.results.map(({ kind }) => kind)))];
  // A handle's `wait` is written by hand, since it gives one turn.
  const bound = verbs.filter(({ name, input }) => /^agent (?!wait$)\w+$/.test(name) && "target" in input);
  const wordOf = ({ name }: NamedVerb): string => name.replace("agent ", "");
  const types = [
    HEADER,
    'import type { AgentHandle, CallOptions, Checked, Duration, OutputSchema, Stream } from "./api.js";',
    `export interface Verbs ${block(members(verbs, [], named))}`,
    `export interface AgentVerbs ${block(bound.flatMap((verb) => signatures(verb, wordOf(verb), named, true)))}`,
    documented(
      "The shape of each kind of result.",
      `export interface Results ${block(kinds.map((kind) => `${kind}: ${named(kind)};`))}`,
    ),
    ...inputTypes(verbs),
    ...Object.entries(definitions).map(([name, schema]) => resultType(name, schema, named)),
  ];
  const list = (names: string[]): string => `${JSON.stringify(names, null, 2)} as const;`;
  const methods = [
    HEADER,
    `export const METHODS = ${list(verbs.map(({ name }) => name))}`,
    `export const HANDLE_METHODS = ${list(bound.map(wordOf))}`,
  ];
  return {
    [`${SDK_FOLDER}/generated-types.ts`]: `${types.join("\n\n")}\n`,
    [`${SDK_FOLDER}/generated-methods.ts`]: `${methods.join("\n\n")}\n`,
  };
}

/** Spells a definition, with these type arguments if it has an output. */
type Namer = (definition: string, output?: string) => string;

/** The members of the group that `words` spell. A group such as `skill` is itself a verb too. */
function members(verbs: NamedVerb[], words: string[], named: Namer): string[] {
  const below = verbs.filter(({ name }) => words.length === 0 || name.startsWith(`${words.join(" ")} `));
  return [...new Set(below.map(({ name }) => name.split(" ")[words.length] ?? ""))].flatMap((word) => {
    const own = verbs.find(({ name }) => name === [...words, word].join(" "));
    const inner = members(verbs, [...words, word], named);
    if (own && inner.length === 0) return signatures(own, word, named, false);
    return `${word}: ${block([...(own ? signatures(own, "", named, false) : []), ...inner])};`;
  });
}

/** A method's overloads, the most particular first. On a handle it has no target, and a string is its prompt. */
function signatures(verb: NamedVerb, method: string, named: Namer, onHandle: boolean): string[] {
  const has = (key: string): boolean => key in verb.input;
  const kinds = verb.results.map(({ kind }) => kind);
  const [usual = ""] = kinds;
  const generic = isGeneric(verb);
  const declared = `${pascalCase(verb.name)}Input${generic ? "<Output>" : ""}`;
  const input = onHandle ? `Omit<${declared}, "target">` : declared;
  const resultOf = (kind: string): string => named(kind, generic ? `<Output${kind === "agent" ? "" : " | null"}>` : "");
  const result = kinds.map(resultOf).join(" | ");
  const text = onHandle && has("prompt") ? "string | " : "";
  const needed = Object.keys(verb.input).some(
    (key) => parameterOf(verb, key).required && !(onHandle && key === "target"),
  );
  const optional = needed || (has("prompt") && kinds.length === 1) ? "" : "?";
  const streaming = has("follow") ? "({ follow: true } | { stream: true })" : "{ stream: true }";
  const overloads = [
    generic && has("failBlocked") && `(input: ${input} & Checked<Output>): Promise<${named(usual, "<Output>")}>`,
    verb.streams === "turns" &&
      `(input: ${input} & ${streaming} & { deltas: boolean }): Stream<${USUAL_LINES} | DeltaLine | DeltaCutLine, ${result}>`,
    verb.streams && `(input: ${input} & ${streaming}): Stream<${LINES[usual] ?? USUAL_LINES}, ${result}>`,
    kinds.length > 1 && has("prompt") && `(input: ${text}(${input} & { prompt: string })): Promise<${resultOf(usual)}>`,
    ...selections(verb, input, optional).map(([parameter, kind]) => `(${parameter}): Promise<${resultOf(kind)}>`),
    `(input${optional}: ${text}${input}): Promise<${result}>`,
  ];
  const description = inSdkTerms(`${verb.summary} ${verb.details ?? ""}`.trim());
  return overloads.flatMap((overload) =>
    overload ? documented(description, `${method}${generic ? "<Output = unknown>" : ""}${overload};`) : [],
  );
}

/** Parameters that tell a verb's kinds of result apart, each with its kind. */
function selections(verb: NamedVerb, input: string, optional: string): [parameter: string, kind: string][] {
  const selectors = Object.entries(SELECTORS[verb.name] ?? {});
  if (selectors.length === 0) return [];
  const absent = selectors.flatMap(([, keys]) => Object.keys(keys).map((key) => `${key}?: undefined`));
  return [
    ...selectors.map(([kind, keys]): [string, string] => {
      const choices = Object.entries(keys).map(([key, type]) => `{ ${key}: ${type} }`);
      return [`input: ${input} & (${choices.join(" | ")})`, kind];
    }),
    [`input${optional}: ${input} & { ${absent.join("; ")} }`, verb.results[0]?.kind ?? ""],
  ];
}

function inputTypes(verbs: NamedVerb[]): string[] {
  const inputs = verbs.map((verb) => ({ verb, bases: ["CallOptions"], fields: inputFields(verb) }));
  const shared = Object.entries(SHARED_INPUTS).map(([name, users]) => {
    const sharing = inputs.filter(({ verb }) => users.includes(verb.name));
    const common = sharing.map(({ fields }) => fields).reduce((all, own) => all.filter((one) => own.includes(one)));
    for (const input of sharing) {
      input.bases.push(name);
      input.fields = input.fields.filter((field) => !common.includes(field));
    }
    return `interface ${name} ${block(common)}`;
  });
  const own = inputs.map(({ verb, bases, fields }) => {
    const head = `${pascalCase(verb.name)}Input${isGeneric(verb) ? "<Output = unknown>" : ""}`;
    return `export interface ${head} extends ${bases.join(", ")} ${block(fields)}`;
  });
  // What a base has changes with the flags, so it is not public. A declaration file exports all unless it has this.
  return ["export {};", ...shared, ...own];
}

/** Whether the type of its result's output follows from its `schema`. */
function isGeneric({ input }: NamedVerb): boolean {
  return "schema" in input && "check" in input;
}

function inputFields(verb: NamedVerb): string[] {
  const keys = Object.keys(verb.input).filter((key) => key !== "follow");
  const converted = zodToJsonSchema(z.object(verb.input), { $refStrategy: "none", pipeStrategy: "input" }) as Schema;
  const field = (key: string): Schema => {
    const { type, repeatable, ...parameter } = parameterOf(verb, key);
    const description = inSdkTerms(parameter.description);
    const schema = converted.properties?.[key] ?? {};
    if (isGeneric(verb) && key === "schema") return { description, typeScript: "OutputSchema<Output>" };
    const one = type === "duration" ? { typeScript: "Duration" } : repeatable ? (schema.items ?? {}) : schema;
    if (!repeatable) return { ...one, description };
    return {
      description,
      anyOf: [one, { typeScript: `readonly ${printType({ type: "array", items: one }, String)}` }],
    };
  };
  const properties = Object.fromEntries(keys.map((key) => [key, field(key)]));
  const required = keys.filter((key) => parameterOf(verb, key).required);
  return printFields({ properties, required }, String);
}

function resultType(definition: string, schema: Schema, named: Namer): string {
  const head = named(definition, "<Output = unknown>");
  const output = definition === "turn" ? { output: { ...schema.properties?.output, typeScript: "Output" } } : {};
  const typed = schema.properties ? { ...schema, properties: { ...schema.properties, ...output } } : schema;
  const body = printType(typed, (other) => named(other, "<Output>"));
  if (!schema.properties) return `export type ${head} = ${body};`;
  return `export interface ${head}${BASES[definition] ? ` extends ${BASES[definition]}` : ""} ${body}`;
}

/** Whether it holds a turn, or is the handle that waits for one. */
function hasOutput(definition: string, definitions: Record<string, Schema>): boolean {
  const referred = [...JSON.stringify(definitions[definition]).matchAll(/"#\/definitions\/(\w+)"/g)];
  return (
    ["turn", "agent"].includes(definition) ||
    referred.some(([, other = ""]) => other !== definition && hasOutput(other, definitions))
  );
}

/** `--fail-blocked` is `failBlocked` here, and the result is not in an envelope. Whole commands are left as they are. */
function inSdkTerms(description: string): string {
  return description.replace(/`orcr [^`]*`|--([a-z][a-z-]*)|\bresult\.(?=\w)/g, (whole, flag?: string) => {
    if (whole.startsWith("`")) return whole;
    return flag?.replace(/-(\w)/g, (_, first: string) => first.toUpperCase()) ?? "";
  });
}

function pascalCase(name: string): string {
  return name.replace(/(?:^|[ _-])(\w)/g, (_, first: string) => first.toUpperCase());
}
