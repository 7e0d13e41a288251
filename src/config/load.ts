import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Home } from "../os/home.js";
import type { ConfigFile, ProjectConfig } from "./schema.js";

/** The user's config file, or nothing if there is none, in which case no parser is loaded. */
export async function loadUserConfig(home: Home): Promise<ConfigFile> {
  return existsSync(home.config) ? (await import("./parse.js")).readConfig(home.config, "user") : {};
}

export async function loadProjectConfig(cwd: string, home: Home): Promise<ProjectConfig> {
  const file = findInProject("config.json", cwd, home);
  return file === null ? {} : (await import("./parse.js")).readConfig(file, "project");
}

/** The nearest `.orcr/<name>` at or above `cwd`. A `.orcr` that is a home, this one or another, is no project's. */
export function findInProject(name: string, cwd: string, home: Home): string | null {
  const folder = join(cwd, ".orcr");
  const file = join(folder, name);
  if (existsSync(file) && !isHome(folder, home)) return file;
  return dirname(cwd) === cwd ? null : findInProject(name, dirname(cwd), home);
}

export function isHome(folder: string, home: Home): boolean {
  return folder === home.root || existsSync(join(folder, "orcr.db"));
}
