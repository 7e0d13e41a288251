import { isObject } from "../../../os/json/json.js";

const STRICT_KEYWORDS = new Set([
  "$schema",
  "title",
  "description",
  "type",
  "enum",
  "const",
  "anyOf",
  "properties",
  "required",
  "additionalProperties",
  "items",
  "minItems",
  "maxItems",
  "minimum",
  "maximum",
]);
const MAX_DEPTH = 10;

/**
 * Whether OpenAI's strict structured output, the only kind that Codex uses, is sure to accept the schema. In doubt it
 * says no, since the schema can then be given in the prompt.
 */
export function isStrictSchema(schema: Record<string, unknown>): boolean {
  return schema.type === "object" && !("anyOf" in schema) && isStrict(schema, 1);
}

function isStrict(schema: unknown, depth: number): boolean {
  if (!isObject(schema) || depth > MAX_DEPTH) return false;
  if (!Object.keys(schema).every((keyword) => STRICT_KEYWORDS.has(keyword))) return false;
  const allStrict = (parts: unknown[]): boolean => parts.every((part) => isStrict(part, depth + 1));
  const { type, anyOf, items, properties, required } = schema;
  if (Array.isArray(anyOf)) return type === undefined && allStrict(anyOf);
  const types = [type].flat();
  if (type === undefined || (types.includes("array") && !allStrict([items]))) return false;
  if (!types.includes("object")) return true;
  if (schema.additionalProperties !== false || !isObject(properties) || !Array.isArray(required)) return false;
  const names = Object.keys(properties);
  const allRequired = names.length === required.length && names.every((name) => required.includes(name));
  return allRequired && allStrict(Object.values(properties));
}
