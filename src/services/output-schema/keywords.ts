import { z } from "zod/v3";
import { describeIssue } from "../../contract/zod.js";
import { isObject } from "../../os/json.js";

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
export function checkKeywords(schema: Schema, place: string): void {
  for (const [key, value] of Object.entries(schema)) {
    const meant = SPELLINGS.get(loosely(key)) ?? key;
    if (meant !== key) throw new Error(`"${key}" would be ignored: the keyword is "${meant}"`);
    const [issue] = KEYWORDS.get(key)?.safeParse(value).error?.issues ?? [];
    if (issue) throw new Error(`${[place, key, ...issue.path].join("/")}: ${describeIssue(issue)}`);
  }
}

/** The schemas right below this one, each with its path from here. */
export function subschemasOf(schema: Schema): [path: string, Schema][] {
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
