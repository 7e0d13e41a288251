import { existsSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { parse } from "jsonc-parser";
import type { Environment } from "../../os/environment.js";
import { isObject } from "../../os/json.js";

export function configsIn(folder: string): string[] {
  return [join(folder, "opencode.json"), join(folder, "opencode.jsonc")];
}

/** Undefined unless it is a regular file. */
export function readConfig(file: string): unknown {
  return existsSync(file) && statSync(file).isFile() ? parse(readFileSync(file, "utf8")) : undefined;
}

/** Adds to the config that opencode takes from its environment, which ranks above its files. */
export function withConfig({ OPENCODE_CONFIG_CONTENT = "" }: Environment, ...more: object[]): Environment {
  return { OPENCODE_CONFIG_CONTENT: JSON.stringify(more.reduce(merged, parse(OPENCODE_CONFIG_CONTENT))) };
}

export function merged(base: unknown, over: unknown): unknown {
  if (Array.isArray(base) && Array.isArray(over)) return [...base, ...over];
  if (!isObject(base) || !isObject(over)) return over;
  const both = Object.entries(over).map(([key, value]) => [key, merged(base[key], value)]);
  return { ...base, ...Object.fromEntries(both) };
}
