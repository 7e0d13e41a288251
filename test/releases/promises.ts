import { readdirSync, readFileSync } from "node:fs";
import { toolVerbs } from "../../src/frontends/mcp/tools.js";
import { loadVerb } from "../../src/verbs/catalog/index.js";
import { parametersOf } from "../../src/verbs/shared/parameters.js";

const readJson = (path: string) => JSON.parse(readFileSync(path, "utf8"));

export function publishedContract() {
  const schemas = readdirSync("schemas").map((file) => [file.replace(".json", ""), readJson(`schemas/${file}`)]);
  return { commands: readJson("contract/commands.json"), schemas: Object.fromEntries(schemas) };
}

/**
 * All that a program may rely on, one line each. An addition to the contract only adds lines, so a line that is gone
 * is something removed, renamed or retyped.
 */
export async function promisesOf({ commands, schemas }: ReturnType<typeof publishedContract>) {
  const verbs = await Promise.all(commands.verbs.map(({ name }) => loadVerb(name)));
  const shapes = Object.entries(schemas).flatMap(([name, schema]) => [
    ...shapeLines(`<${name}>`, schema),
    ...Object.entries(schema.definitions ?? {}).flatMap(([defined, shape]) => shapeLines(`<${defined}>`, shape)),
  ]);
  const lines = [
    ...commands.verbs.flatMap(verbLines),
    ...Object.entries(commands.exit_codes).map(([code, exit]) => `error ${code} exits ${exit}`),
    ...Object.keys(commands.variables).map((name) => `variable ${name}`),
    ...shapes,
    ...verbs.filter(({ cliOnly }) => !cliOnly).map((verb) => `SDK orcr.${verb.name.replaceAll(" ", ".")}`),
    ...sdkExports(),
    ...[...toolVerbs(verbs)].flatMap(([tool, verb]) => [
      `MCP ${tool}`,
      ...parametersOf(verb).map(({ key }) => `MCP ${tool} takes ${key}`),
    ]),
  ];
  return [...new Set(lines)].sort();
}

/** The lines of a release that no longer hold, and the inputs that it didn't require but that are required now. */
export function broken(released: string[], current: string[]) {
  const isNewDemand = (line: string) => {
    const [verb, demand] = line.split(" requires ");
    return demand !== undefined && released.includes(verb) && !released.includes(line);
  };
  const kept = new Set(current);
  return [
    ...released.filter((line) => !kept.has(line) && !line.includes(" requires ")),
    ...current.filter(isNewDemand),
  ];
}

function verbLines({ name, reference: { kinds, parameters } }) {
  const verb = `orcr ${name}`;
  const positionals = parameters.filter((parameter) => !parameter.name.startsWith("-"));
  return [
    verb,
    ...kinds.map((kind) => `${verb} gives <${kind}>`),
    ...parameters.flatMap((parameter) => {
      const label = positionals.includes(parameter) ? `argument ${positionals.indexOf(parameter) + 1}` : parameter.name;
      const facts = [parameter.short, parameter.repeatable && "repeats", ...(parameter.choices ?? [])].filter(Boolean);
      return [
        `${verb} ${label}: ${parameter.type}`,
        ...facts.map((fact) => `${verb} ${label} ${fact}`),
        ...(parameter.required ? [`${verb} requires ${label}`] : []),
      ];
    }),
  ];
}

function shapeLines(at: string, schema, always = false): string[] {
  const type = typeOf(schema);
  return [...(type ? [`${at}: ${type}${always ? "" : "?"}`] : []), ...innerLines(at, schema)];
}

function innerLines(at: string, schema): string[] {
  const { properties = {}, required = [], items, additionalProperties: values } = schema;
  const choices = schema.enum ?? ("const" in schema ? [schema.const] : []);
  return [
    ...choices.map((choice) => `${at} = ${choice}`),
    ...Object.entries(properties).flatMap(([key, field]) => shapeLines(`${at}.${key}`, field, required.includes(key))),
    ...(items ? shapeLines(`${at}[]`, items, true) : []),
    ...(typeof values === "object" ? shapeLines(`${at}.*`, values, true) : []),
    ...[...(schema.anyOf ?? []), ...(schema.allOf ?? [])].flatMap((branch) => innerLines(at + tagOf(branch), branch)),
  ];
}

function typeOf(schema): string {
  if (schema.$ref) return `<${schema.$ref.split("/").at(-1)}>`;
  const types = schema.type
    ? [schema.type].flat()
    : (schema.anyOf ?? schema.allOf)?.flatMap((one) => typeOf(one).split("|"));
  return [...new Set(types ?? ["any"])].sort().join("|");
}

/** What tells a branch of a union from the others. */
function tagOf({ properties = {} }) {
  const tag = properties.type?.const;
  return tag === undefined ? "" : `(${tag})`;
}

function sdkExports() {
  const api = readFileSync("src/frontends/sdk/api.ts", "utf8");
  return [...api.matchAll(/^export (?:declare )?\w+ (\w+)/gm)].map(([, name]) => `SDK exports ${name}`);
}
