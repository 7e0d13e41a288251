import { basename, dirname } from "node:path";
import { OrcrError } from "../../contract/errors.js";
import { LAUNCH_VARIABLE } from "../../contract/variables.js";
import { userHome } from "../../os/environment.js";
import { findProgram } from "../../os/executable.js";
import { allFoldersAbove, projectFolders, realPathOf } from "../../os/files.js";
import { Home } from "../../os/home.js";
import { type Placeholder, reservePlaceholders } from "../../os/placeholders/placeholders.js";
import { mayCreate, type PathBounds } from "./bounds.js";
import type { Launch } from "./session.js";

// A placeholder is a folder, which git and linters ignore, unless a folder would break the programs that read it.

/** Programs look for these in HOME alone. */
const STARTUP_FILE = /\/\.(gitconfig|profile|bash\w+|z\w+)$/;
const OPENCODE_FILE = /\/opencode\.jsonc?$/;
const CREDENTIAL_FILE = /(\/\.\w+rc|credentials|token|pgpass|\.(env|json|toml|yml|cnf|xml|properties))$/;

/**
 * Makes a placeholder at each of the `lasting` paths that the agent could create, since a sandbox can protect
 * only what exists. A sandbox would remove one of its own when a command ends. That exposes the path to every other
 * agent in the folder, and fails the command of one that is just mounting over it. `transient` are left to the sandbox.
 */
export function preparePlaceholders(
  { env, cwd, loadsProject }: Launch,
  bounds: PathBounds,
  { lasting = [], transient = [] }: Partial<Record<"lasting" | "transient", string[]>>,
): void {
  const isOpen = (path: string): boolean => mayCreate(bounds, path);
  const paths = lasting.filter(isOpen);
  const parents = allFoldersAbove(paths).filter(isOpen);
  const link = parents.find((folder) => basename(folder) === ".github" && realPathOf(folder) !== folder);
  if (link !== undefined) {
    throw new OrcrError("unsupported", `${link} holds Copilot's settings, and a sandbox can't protect a link.`, {
      hint: "Put a copy in place of the link, or use another folder or mode.",
    });
  }
  const home = realPathOf(userHome(env));
  // A provider would take an empty .git for the project's root, and miss the settings above it.
  const hidesProject = loadsProject && projectFolders(cwd).length > 1;
  const kindOf = (path: string): Placeholder["kind"] => {
    if (bounds.hidden.includes(path)) return CREDENTIAL_FILE.test(path) ? "file" : "private_folder";
    if (dirname(path) === home && STARTUP_FILE.test(path)) return "file";
    if (OPENCODE_FILE.test(path) && findProgram(["opencode"], env)) return "file";
    return hidesProject && basename(path) === ".git" ? "transient" : "folder";
  };
  reservePlaceholders(new Home(env), env[LAUNCH_VARIABLE] as string, [
    ...parents.map((path): Placeholder => ({ path, kind: "folder" })),
    ...paths.map((path) => ({ path, kind: kindOf(path) })),
    ...transient.filter(isOpen).map((path): Placeholder => ({ path, kind: "transient" })),
  ]);
}
