import { isObject } from "../../../os/json.js";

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
 * Whether OpenAI's strict structured output surely accepts the schema, which is the only way that Codex sends one.
 * It errs toward no, since a schema can always be asked for in words.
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
