import { parse } from "dotenv";
import { LIMITS } from "../contract/limits.js";
import { type Environment, filterEnvironment } from "../os/environment.js";
import { readTextFile } from "../os/text.js";
import { OWN_VARIABLES } from "../sessions/environment.js";

/** Reads a dotenv file. It can't set the variables that say who a run is. */
export async function readEnvFile(path: string, signal?: AbortSignal): Promise<Environment> {
  const text = await readTextFile(path, { name: `the env file ${path}`, maxBytes: LIMITS.settings_file_bytes, signal });
  return filterEnvironment(parse(text), (name) => !OWN_VARIABLES.includes(name));
}
