import { z } from "zod/v3";
import { describeIssue } from "../../contract/zod.js";
import { ignoreErrors } from "../../os/ignore-errors.js";
import { isObject } from "../../os/json/json.js";
import { inJavaScript, NEWER, OLDER } from "./dialects.js";
import { valueAt } from "./hyperjump.js";

const subschema = z.union([z.boolean(), z.record(z.unknown())]);
const subschemas = z.array(subschema).nonempty();
const byName = z.record(subschema);
const names = z.array(z.string());
const type = z.enum(["array", "boolean", "integer", "null", "number", "object", "string"]);

/** The keywords of every draft that hold schemas by name, and those that hold one or a list. */
const NAMING = {
  ...alike(byName, "properties patternProperties dependentSchemas $defs definitions"),
  dependencies: z.record(z.union([subschema, names])),
};
const NESTING = {
  ...alike(subschema, "not if then else contains propertyNames"),
  ...alike(subschema, "additionalProperties additionalItems unevaluatedProperties unevaluatedItems"),
  ...alike(subschemas, "allOf anyOf oneOf prefixItems"),
  items: z.union([subschema, z.array(subschema)]),
};
const CONSTRAINING = {
  ...NAMING,
  ...NESTING,
  ...alike(z.string(), "$ref $dynamicRef $recursiveRef pattern format"),
  ...alike(z.number().int().nonnegative(), "minLength maxLength minItems maxItems"),
  ...alike(z.number().int().nonnegative(), "minContains maxContains minProperties maxProperties"),
  ...alike(z.number(), "minimum maximum"),
  ...alike(z.union([z.number(), z.boolean()]), "exclusiveMinimum exclusiveMaximum"),
  ...alike(z.boolean(), "uniqueItems nullable"),
  type: z.union([type, z.array(type).nonempty()]),
  enum: z.array(z.unknown()),
  const: z.unknown(),
  multipleOf: z.number().positive().finite(),
  required: names,
  dependentRequired: z.record(names),
};
const DESCRIBING = {
  ...alike(z.string(), "$schema $id $anchor $dynamicAnchor"),
  ...alike(z.unknown(), "$recursiveAnchor $vocabulary $comment title description default examples"),
  ...alike(z.unknown(), "deprecated readOnly writeOnly contentEncoding contentMediaType contentSchema"),
};
const KEYWORDS = new Map(Object.entries({ ...CONSTRAINING, ...DESCRIBING }));
const SPELLINGS = new Map([...KEYWORDS.keys()].map((keyword) => [loosely(keyword), keyword]));

type Schema = Record<string, unknown>;

/** The first unknown key of a "schema" that constrains nothing, such as an example answer or an API's wrapper. */
export function strayKey(schema: Schema): string | undefined {
  const keys = Object.keys(schema);
  return keys.some((key) => Object.hasOwn(CONSTRAINING, key)) ? undefined : keys.find((key) => !KEYWORDS.has(key));
}

/** An unknown keyword is ignored, so `Required` or `min_length` would let pass what it was meant to stop. */
function checkKeywords(schema: Schema, place: string): void {
  for (const [key, value] of Object.entries(schema)) {
    const meant = SPELLINGS.get(loosely(key)) ?? key;
    if (meant !== key) throw new Error(`"${key}" would be ignored: the keyword is "${meant}"`);
    const [issue] = KEYWORDS.get(key)?.safeParse(value).error?.issues ?? [];
    if (issue) throw new Error(`${[place, key, ...issue.path].join("/")}: ${describeIssue(issue)}`);
  }
}

/** The schemas right below this one, each with its path from here. */
function subschemasOf(schema: Schema): [path: string, Schema][] {
  return Object.entries(schema)
    .flatMap(([key, value]): [string, unknown][] => {
      const nests = Object.hasOwn(NESTING, key);
      if (nests && !Array.isArray(value)) return [[key, value]];
      if (!nests && !Object.hasOwn(NAMING, key)) return [];
      return Object.entries(value as object).map(([name, part]) => [`${key}/${name}`, part]);
    })
    .filter((entry): entry is [string, Schema] => isObject(entry[1]));
}

function alike(shape: z.ZodTypeAny, keywords: string): Record<string, z.ZodTypeAny> {
  return Object.fromEntries(keywords.split(" ").map((keyword) => [keyword, shape]));
}

function loosely(word: string): string {
  return word.toLowerCase().replace(/[\s_-]/g, "");
}

/** These validate nothing, and the validator would mistake an `$id` or a `$ref` inside one for the schema's own. */
const DROPPED = ["$schema", "$vocabulary", "default", "examples", "example"];
/** The keywords that can refuse a null. */
const TYPING = ["type", "enum", "const", "$ref", "allOf", "anyOf", "oneOf"];

/** Checks a schema of any draft, or of OpenAPI, and gives a copy in one of the two dialects that are validated. */
export function normalize(given: Schema): { schema: Schema; dialect: string } {
  const root: Schema = JSON.parse(JSON.stringify(given), refuseEndlessRef);
  const parts = partsOf(root);
  const dialect = dialectOf(String(given.$schema), parts);
  const ids = new Set<string>();
  for (const part of parts) {
    if (/draft-04/.test(String(given.$schema)) && typeof part.id === "string") part.$id ??= part.id;
    for (const keyword of DROPPED) delete part[keyword];
    // Generators leave a name such as Page[User] as it is.
    for (const keyword of ["$id", "$ref"])
      if (typeof part[keyword] === "string") part[keyword] = part[keyword].replace(/[ "<>[\\\]^`{|}]/g, encodeURI);
    fixId(part, ids);
    fixBound(part, "minimum", "exclusiveMinimum");
    fixBound(part, "maximum", "exclusiveMaximum");
    if (isObject(part.patternProperties)) {
      const patterns = Object.entries(part.patternProperties);
      part.patternProperties = Object.fromEntries(patterns.map(([pattern, value]) => [inJavaScript(pattern), value]));
    }
    if (part.nullable) allowNull(part);
  }
  return { schema: root, dialect };
}

/** Lists and checks every subschema, including those that a `$ref` finds under an unknown key such as `components`. */
function partsOf(root: Schema): Schema[] {
  const places = new Map([[root, "schema"]]);
  for (const [part, place] of places) {
    checkKeywords(part, place);
    for (const [path, below] of subschemasOf(part)) places.set(below, `${place}/${path}`);
    const pointer = /^#(\/.*)/s.exec(String(part.$ref))?.[1];
    const target = pointer && ignoreErrors(() => valueAt(decodeURIComponent(pointer), root as never));
    if (isObject(target)) places.set(target, `schema${pointer}`);
  }
  return [...places.keys()];
}

/** Goes by the keywords that a schema uses before the draft that it names, which is often copied from elsewhere. */
function dialectOf(named: string, parts: Schema[]): string {
  const older = parts.some((part) => Array.isArray(part.items) || "$recursiveRef" in part);
  const newer = parts.some((part) => "prefixItems" in part || "$dynamicRef" in part);
  if (older && newer) throw new Error("it mixes drafts: write every tuple with prefixItems, or every one with items");
  return older || (!newer && /draft-0\d|2019-09/.test(named)) ? OLDER : NEWER;
}

/** An `$id` of `#name` is an anchor. One that is a pointer, a repeat or a meta-schema's would hide another schema. */
function fixId(part: Schema, seen: Set<string>): void {
  if (typeof part.$id !== "string") return;
  const [base = "", fragment = ""] = part.$id.split("#");
  const isPointer = fragment.startsWith("/");
  if (fragment && !isPointer) part.$anchor ??= fragment;
  if (base === "" || isPointer || seen.has(base) || base.includes("//json-schema.org/draft")) delete part.$id;
  else seen.add(base);
}

/** In draft 4 and OpenAPI 3.0 the exclusive keyword is a switch on the other. */
function fixBound(part: Schema, bound: string, exclusive: string): void {
  if (part[exclusive] === true && bound in part) part[exclusive] = part[bound];
  else if (typeof part[exclusive] === "boolean") delete part[exclusive];
}

function allowNull(part: Schema): void {
  const typing = Object.entries(part).filter(([keyword]) => TYPING.includes(keyword));
  for (const [keyword] of typing) delete part[keyword];
  Object.assign(part, { anyOf: [Object.fromEntries(typing), { type: "null" }] });
}

/** The validator would follow a `$ref` to a `$ref` keyword round and round. */
function refuseEndlessRef(key: string, value: unknown): unknown {
  if (key === "$ref" && typeof value === "string" && decodeURIComponent(value).endsWith("/$ref"))
    throw new Error(`the $ref ${value} points at no schema`);
  return value;
}
