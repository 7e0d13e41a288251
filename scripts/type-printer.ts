/** The part of JSON Schema that zod-to-json-schema writes. */
export interface Schema {
  $ref?: string;
  type?: string | string[];
  const?: unknown;
  enum?: unknown[];
  anyOf?: Schema[];
  allOf?: Schema[];
  items?: Schema;
  properties?: Record<string, Schema>;
  required?: string[];
  additionalProperties?: Schema | boolean;
  description?: string;
  /** Said outright, instead of derived. */
  typeScript?: string;
}

const PRIMITIVES: Record<string, string> = { integer: "number" };

/** Prints a schema as a TypeScript type, with its descriptions as doc comments. `named` spells a definition. */
export function printType(schema: Schema, named: (definition: string) => string): string {
  const print = (part: Schema): string => printType(part, named);
  const enclosed = (part: Schema): string => print(part).replace(/^.* [|&] .*$/s, "($&)");
  if (schema.typeScript) return schema.typeScript;
  if (schema.$ref) return named(schema.$ref.replace("#/definitions/", ""));
  if ("const" in schema) return JSON.stringify(schema.const);
  if (schema.enum) return schema.enum.map((value) => JSON.stringify(value)).join(" | ");
  if (schema.anyOf) return [...new Set(schema.anyOf.map(print))].join(" | ");
  // Beside a type, allOf holds only further patterns.
  if (schema.allOf && !schema.type) return schema.allOf.map(enclosed).join(" & ");
  if (Array.isArray(schema.type)) return schema.type.map((type) => print({ ...schema, type })).join(" | ");
  if (schema.type === "array") return `${enclosed(schema.items ?? {})}[]`;
  if (schema.type !== "object") return PRIMITIVES[schema.type ?? ""] ?? schema.type ?? "unknown";
  if (!schema.properties) return `Record<string, ${print(Object(schema.additionalProperties))}>`;
  return block(printFields(schema, named));
}

export function printFields({ properties = {}, required }: Schema, named: (definition: string) => string): string[] {
  return Object.entries(properties).map(([key, field]) => {
    const name = /^[\w$]+$/.test(key) ? key : JSON.stringify(key);
    const type = printType(field, named);
    const member = required?.includes(key) ? `${name}: ${type}` : `${name}?: ${type} | undefined`;
    return documented(field.description, `${member};`);
  });
}

export function block(members: string[]): string {
  return members.length === 0 ? "{}" : `{\n${members.join("\n").replace(/^/gm, "  ")}\n}`;
}

export function documented(description: string | undefined, code: string): string {
  return description ? `/** ${description.replaceAll("*/", "*\\/")} */\n${code}` : code;
}
