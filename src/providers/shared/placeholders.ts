import { basename, dirname } from "node:path";
import { LAUNCH_VARIABLE } from "../../contract/variables.js";
import { userHome } from "../../os/environment.js";
import { realPathOf } from "../../os/files.js";
import { Home } from "../../os/home.js";
import { holdPlaceholders, type Placeholders } from "../../os/placeholders.js";
import { projectFolders } from "../../os/project.js";
import type { Launch } from "./session.js";

/**
 * Makes a placeholder for each of these guarded paths that is missing. One that a sandbox makes itself would go when
 * that command ends, and stop guarding the path for every other agent. `more` are taken as they are.
 */
export function prepareGuards({ env, cwd, loadsProject }: Launch, paths: string[], more?: Placeholders): void {
  const home = realPathOf(userHome(env));
  // A provider would take an empty .git for the project's root, and miss the settings above it.
  const hidesProject = loadsProject && projectFolders(cwd).length > 1;
  // In HOME a folder named .gitconfig would break git.
  const isLasting = (path: string): boolean => dirname(path) !== home && !(hidesProject && basename(path) === ".git");
  holdPlaceholders(new Home(env), env[LAUNCH_VARIABLE] as string, {
    folders: [...paths.filter(isLasting), ...(more?.folders ?? [])],
    transient: [...paths, ...(more?.transient ?? [])],
  });
}
