import { existsSync, readdirSync } from "node:fs";
import { basename, dirname, isAbsolute, join } from "node:path";
import { LIMITS } from "../../contract/limits.js";
import { type Environment, expandHome } from "../../os/environment.js";
import { foldCase, isFile, isUnder, projectFolders } from "../../os/files.js";
import type { Home } from "../../os/home.js";
import { ignoreErrors } from "../../os/ignore-errors.js";
import { gitDirectoriesOf } from "../../os/placeholders/git-directory.js";
import { placeholdersNow } from "../../os/placeholders/placeholders.js";
import { distPath } from "../../os/processes/programs.js";
import { BUILT_IN_PROVIDERS, findCommand, offeredProviders } from "../../providers/registry.js";
import type { Provider } from "../../providers/shared/provider.js";
import type { AgentSettings } from "../../store/agents.js";
import type { Runtime } from "../runtime/runtime.js";
import { locateAll, locateInAccounts, withRealPaths } from "./hidden.js";

/** The files and folders of a project that git, orcr or a provider takes commands or settings from. */
export const GUARDED_NAMES = [
  ...new Set([".git", ".orcr", ...BUILT_IN_PROVIDERS.flatMap(({ files }) => files.project)]),
];

const IN_GITHUB = GUARDED_NAMES.filter((name) => name.startsWith(".github/"));

/** A provider runs git and a shell outside its sandbox, and they read these. */
const STARTUP_FILES = [
  ...["~/.gitconfig", "~/.config/git", "~/.profile", "~/.bashrc", "~/.bash_profile", "~/.bash_login"],
  ...["~/.zshenv", "~/.zprofile", "~/.zshrc"],
];

/**
 * What an agent can't change within the folders that it may write, because something outside its sandbox will run or
 * obey it later. That includes the program of its provider, and of each that may take over from it, and the hooks.
 */
export function readOnlyPaths(
  { home, config }: Runtime,
  folders: string[],
  { command, standbys }: Pick<AgentSettings, "command" | "standbys">,
  env: Environment,
): string[] {
  // Guarding a missing path in .github puts placeholders among a project's workflows, so it waits for a reader to be installed.
  const isReader = ({ files }: Provider): boolean => files.project.some((name) => IN_GITHUB.includes(name));
  const hasReader = offeredProviders(config, env).some((one) => isReader(one) && findCommand(one, config, env));
  const isObeyed = (name: string): boolean => hasReader || !IN_GITHUB.includes(name);
  const guardedIn = (folder: string, names: string[]): string[] =>
    names.flatMap((name) => (isObeyed(name) || existsSync(join(folder, name)) ? join(folder, name) : []));
  const settings = folders.flatMap((folder) => [
    ...guardedIn(folder, GUARDED_NAMES),
    ...(basename(folder) === ".github" ? guardedIn(dirname(folder), IN_GITHUB) : []),
    ...guardedPathsBelow(home, folder),
  ]);
  const paths = [
    ...settings,
    ...locateAll(STARTUP_FILES, env),
    ...locateInAccounts(
      BUILT_IN_PROVIDERS.flatMap(({ files }) => files.user),
      config,
      env,
    ),
    ...[home.root, distPath(""), process.execPath],
    ...[{ command }, ...standbys].flatMap((one) => one.command.slice(0, 1)),
    ...Object.values(config.hooks).flatMap((hook) => filesOfHook(hook, env)),
  ];
  const isWithin = (path: string): boolean => folders.some((folder) => isUnder(path, folder));
  const roots = folders.map((folder) => join(projectFolders(folder)[0] ?? folder, ".git"));
  const dotGits = [...roots, ...settings.filter((path) => basename(path) === ".git")];
  // A provider lets a worktree's commands write the git directory, wherever that is.
  const within = [...new Set([...withRealPaths(paths).filter(isWithin), ...dotGits.flatMap(gitDirectoriesOf)])];
  // A path inside another read-only one needs no rule, unless a writable folder lies between the two.
  const covers = (outer: string, path: string): boolean =>
    outer !== path && isUnder(path, outer) && !folders.some((one) => isUnder(one, outer) && isUnder(path, one));
  return within.filter((path) => !within.some((outer) => covers(outer, path)));
}

/** Its program, and the files among its arguments, such as a script. */
function filesOfHook(configured: string[], env: Environment): string[] {
  // `--env` or config may have given the agent another HOME than its caller's.
  return [env, {}].flatMap((whose) =>
    configured
      .map((word) => expandHome(word, whose))
      .filter((word, at) => isAbsolute(word) && (at === 0 || isFile(word))),
  );
}

/** Finds the guarded names in subfolders, nearest first, since a sandbox takes paths but no patterns. */
function guardedPathsBelow(home: Home, root: string): string[] {
  const found: string[] = [];
  const queue = [root];
  for (const folder of queue) {
    for (const entry of ignoreErrors(() => readdirSync(folder, { withFileTypes: true })) ?? []) {
      const path = join(folder, entry.name);
      const isSearched = entry.isDirectory() && !/^(\.|node_modules$)/.test(entry.name);
      if (GUARDED_NAMES.includes(foldCase(entry.name))) found.push(path);
      else if (foldCase(entry.name) === ".github")
        found.push(...IN_GITHUB.map((name) => join(folder, name)).filter(existsSync));
      else if (isSearched && queue.length < LIMITS.searched_folders) queue.push(path);
    }
  }
  // The sandbox of another agent may remove its placeholder at any moment.
  const isPlaceholder = placeholdersNow(home);
  return found.filter((path) => !isPlaceholder(path) && existsSync(path)).slice(0, LIMITS.nested_settings);
}
