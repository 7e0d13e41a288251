import { readFileSync } from "node:fs";
import { join } from "node:path";
import { parse as parseEnv } from "dotenv";
import { parse } from "jsonc-parser";
import { OWN_SERVER } from "../../config/mcp-server.js";
import { OrcrError } from "../../contract/errors.js";
import type { Environment } from "../../os/environment.js";
import { foldersAbove, isFile, writePrivateFile } from "../../os/files.js";
import { isObject } from "../../os/json/json.js";
import { shellUnset } from "../../os/shell.js";
import type { Launch } from "../shared/session.js";

// What several adapters need to confine their agents.

/** Reads a file of JSON with comments. Undefined unless it is a regular file. */
export function readConfig(file: string): unknown {
  return isFile(file) ? parse(readFileSync(file, "utf8")) : undefined;
}

/** Empty unless it is a regular file. */
export function readEnvFile(file: string): Environment {
  return isFile(file) ? parseEnv(readFileSync(file)) : {};
}

/** Lays one config over another. Lists are joined. */
export function merged(base: unknown, over: unknown): unknown {
  if (Array.isArray(base) && Array.isArray(over)) return [...base, ...over];
  if (!isObject(base) || !isObject(over)) return over;
  const both = Object.entries(over).map(([key, value]) => [key, merged(base[key], value)]);
  return { ...base, ...Object.fromEntries(both) };
}

/** The `.env` files in the cwd and each folder above it, and in the agent's `settings` folder there, nearest first. */
export function envFilesAbove(cwd: string, settings: string): string[] {
  const folders = [...foldersAbove(cwd), cwd].reverse();
  return folders.flatMap((folder) => [join(folder, settings, ".env"), join(folder, ".env")]).filter(isFile);
}

/** For an agent that loads no MCP server in a folder that it distrusts. Throws if the caller's own would be lost. */
export function noticesWithoutMcp(agent: string, { mcpServers }: Launch, distrust: string): string[] {
  const names = Object.keys(mcpServers);
  const message = `${agent} loads no MCP server here, since ${distrust}.`;
  const hint = "Pass --trust-project, or use another folder or provider.";
  if (names.some((name) => name !== OWN_SERVER)) throw new OrcrError("unsupported", message, { hint });
  return names.length > 0 ? [`This agent can't delegate: ${message} ${hint}`] : [];
}

/**
 * Hides these variables from the commands of an agent that runs each with bash, which first reads the file in BASH_ENV.
 * `marker` is set only in its shell tool: a launcher that is a bash script must still pass the API key on.
 */
export function withholdFromBash(names: string[], marker: string, folder: string): Environment {
  const file = join(folder, "bash-env");
  writePrivateFile(file, `if [ -n "\${${marker}-}" ]; then ${shellUnset([...names, "BASH_ENV"])}; fi\n`);
  return { BASH_ENV: file };
}
