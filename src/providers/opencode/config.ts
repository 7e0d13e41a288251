import { readFileSync } from "node:fs";
import { join } from "node:path";
import { parse } from "jsonc-parser";
import type { Environment } from "../../os/environment.js";
import { isFile } from "../../os/files.js";
import { isObject } from "../../os/json.js";
import type { Launch } from "../shared/session.js";

export function configsIn(folder: string): string[] {
  return [join(folder, "opencode.json"), join(folder, "opencode.jsonc")];
}

/** Undefined unless it is a regular file. */
export function readConfig(file: string): unknown {
  return isFile(file) ? parse(readFileSync(file, "utf8")) : undefined;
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

/** The opencode agent that orcr's config defines. Switching a session to it proves that the config was applied. */
export const AGENT = "orcr";

/**
 * The actions that need no approval. `external_directory` is safe, since the tool itself still asks, with its path. An
 * MCP tool is named `<server>_<tool>`.
 */
export function allowedActions({ mcpServers }: Launch): string[] {
  const added = Object.keys(mcpServers).map((server) => `${server.replace(/[^\w-]/g, "_")}_*`);
  return ["external_directory", "doom_loop", "todowrite", "skill", ...added];
}
