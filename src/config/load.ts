import { existsSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { remembered } from "../os/cache/remembered.js";
import { type Environment, expandHome } from "../os/environment.js";
import { isUnder, realPathOf } from "../os/files.js";
import type { Home } from "../os/home.js";
import { ignoreErrors } from "../os/ignore-errors.js";
import { isObject } from "../os/json/json.js";
import { orcrVersion } from "../os/processes/programs.js";
import { secretsByProvider } from "./provider-variables.js";
import type { ConfigFile, ProjectConfig } from "./schema.js";

/** Some file systems keep times to the second or two, so a file that is newer may change again with no sign of it. */
const SETTLED_MS = 2000;

/** Empty if the user has no config file. Loading the parser and the schema takes half as long as Node's start. */
export async function loadUserConfig(home: Home): Promise<ConfigFile> {
  if (!existsSync(home.config)) return {};
  const stats = ignoreErrors(() => statSync(home.config));
  const isSettled = stats?.isFile() === true && Date.now() - stats.ctimeMs > SETTLED_MS;
  const key = [orcrVersion(), stats?.ino, stats?.size, stats?.ctimeMs].join();
  const lasts = (config: unknown): boolean =>
    isSettled && isObject(config) && Object.keys(secretsByProvider(config)).length === 0;
  return remembered({ file: home.path("cache", "config.json"), key, lasts }, async () =>
    (await import("./parse.js")).readConfig(home.config, "user"),
  );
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
