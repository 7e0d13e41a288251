import { basename, dirname } from "node:path";
import { LAUNCH_VARIABLE } from "../../contract/variables.js";
import { userHome } from "../../os/environment.js";
import { projectFolders, realPathOf } from "../../os/files.js";
import { Home } from "../../os/home.js";
import { type Placeholders, reservePlaceholders } from "../../os/placeholders.js";
import type { Launch } from "./session.js";

/**
 * Creates an empty placeholder at each of these protected paths that is missing, since a sandbox can protect only what
 * exists. A placeholder that the sandbox made itself would be removed when its command ends, which would expose the
 * path to every other agent in the folder. `more` adds placeholders that skip the checks below.
 */
export function preparePlaceholders({ env, cwd, loadsProject }: Launch, paths: string[], more?: Placeholders): void {
  const home = realPathOf(userHome(env));
  // A provider would take an empty .git for the project's root, and miss the settings above it.
  const hidesProject = loadsProject && projectFolders(cwd).length > 1;
  // In HOME a folder named .gitconfig would break git.
  const isLasting = (path: string): boolean => dirname(path) !== home && !(hidesProject && basename(path) === ".git");
  reservePlaceholders(new Home(env), env[LAUNCH_VARIABLE] as string, {
    folders: [...paths.filter(isLasting), ...(more?.folders ?? [])],
    transient: [...paths, ...(more?.transient ?? [])],
  });
}
