import { z } from "zod/v3";
import { unwrap } from "../contract/zod.js";
import { isObject } from "../os/json.js";
import { configSchema } from "./schema.js";

/** Splits a dotted key into a path. A model's name may have dots of its own, as in `providers.x.prices.m-5.1.input`. */
export function splitKey(key: string): string[] {
  const path: string[] = [];
  const words = key.split(".");
  while (words.length > 0) {
    const parent = schemaAt(configSchema, path);
    const takesDots = parent instanceof z.ZodRecord && parent.keySchema.safeParse("a.b").success;
    const endsInField = takesDots && words.length > 1 && keysAt(parent.valueSchema, []).includes(words.at(-1) ?? "");
    path.push(words.splice(0, takesDots ? words.length - Number(endsInField) : 1).join("."));
  }
  return path;
}

/** The part of the schema at that path, or undefined if it has no such key. */
export function schemaAt(schema: z.ZodTypeAny | undefined, [first, ...rest]: string[]): z.ZodTypeAny | undefined {
  const inner = schema && unwrap(schema);
  if (first === undefined) return inner;
  if (inner instanceof z.ZodRecord) return schemaAt(inner.valueSchema, rest);
  return inner instanceof z.ZodObject && Object.hasOwn(inner.shape, first)
    ? schemaAt(inner.shape[first], rest)
    : undefined;
}

export function keysAt(schema: z.ZodTypeAny, path: string[]): string[] {
  const inner = schemaAt(schema, path);
  return inner instanceof z.ZodObject ? Object.keys(inner.shape) : [];
}

export function valueAt(value: unknown, [first, ...rest]: string[]): unknown {
  if (first === undefined) return value;
  return isObject(value) && Object.hasOwn(value, first) ? valueAt(value[first], rest) : undefined;
}
