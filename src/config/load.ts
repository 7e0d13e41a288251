import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { type Environment, expandHome } from "../os/environment.js";
import { isUnder, realPathOf } from "../os/files.js";
import type { Home } from "../os/home.js";
import type { ConfigFile, ProjectConfig } from "./schema.js";

/** Empty if the user has no config file. The parser and the schema are loaded only if there is one. */
export async function loadUserConfig(home: Home): Promise<ConfigFile> {
  return existsSync(home.config) ? (await import("./parse.js")).readConfig(home.config, "user") : {};
}

export async function loadProjectConfig(cwd: string, home: Home): Promise<ProjectConfig> {
  const file = findInProject("config.json", cwd, home);
  return file === null ? {} : (await import("./parse.js")).readConfig(file, "project");
}

/** The nearest `.orcr/<name>` at or above `cwd`. It skips any `.orcr` that is an ORCR_HOME. */
export function findInProject(name: string, cwd: string, home: Home): string | null {
  const folder = join(cwd, ".orcr");
  const file = join(folder, name);
  if (existsSync(file) && !isHome(folder, home)) return file;
  return dirname(cwd) === cwd ? null : findInProject(name, dirname(cwd), home);
}

export function isHome(folder: string, home: Home): boolean {
  return folder === home.root || existsSync(join(folder, "orcr.db"));
}

/** Whether `trusted_projects` lists the folder, or one above it. */
export function isTrusted({ trusted_projects = [] }: ConfigFile, folder: string, env: Environment): boolean {
  return trusted_projects.some((listed) => isUnder(realPathOf(folder), realPathOf(expandHome(listed, env))));
}
