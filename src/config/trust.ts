import { type Environment, expandHome } from "../os/environment.js";
import { isUnder, realPathOf } from "../os/files.js";
import type { ConfigFile } from "./schema.js";

/** Whether `trusted_projects` lists the folder, or one above it. */
export function isTrusted({ trusted_projects = [] }: ConfigFile, folder: string, env: Environment): boolean {
  return trusted_projects.some((listed) => isUnder(realPathOf(folder), realPathOf(expandHome(listed, env))));
}
