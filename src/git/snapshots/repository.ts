import { existsSync, statSync } from "node:fs";
import { join, resolve } from "node:path";
import { toBytePath } from "../../os/byte-paths.js";
import { type Environment, userHome } from "../../os/environment.js";
import { isUnder, projectFolders, withSlash } from "../../os/files.js";
import { Git } from "../shared/git.js";
import { stampOf } from "./files.js";
import { readRules } from "./ignore-rules.js";
import type { ObjectFormat } from "./objects.js";

export interface Repository {
  git: Git;
  top: string;
  /** Where the folder is within `top`, as a byte path: "" or "some/folder/". */
  prefix: string;
  format: ObjectFormat;
  index: string;
  store: string;
  /** The ignore rules of the user's and of info/exclude. */
  rules: string;
  ignoresFolder: boolean;
}

/** It fetches nothing, and reads a pathspec's magic. */
const VARIABLES = { GIT_ALLOW_PROTOCOL: "", GIT_LITERAL_PATHSPECS: undefined, GIT_ICASE_PATHSPECS: undefined };

/** Null if the folder is in none. */
export async function findRepository(
  folder: string,
  env: Environment,
  signal?: AbortSignal,
): Promise<Repository | null> {
  if (!existsSync(join(projectFolders(folder)[0] ?? folder, ".git"))) return null;
  const git = new Git(folder, env, { variables: VARIABLES, signal });
  const paths = ["index", "objects", "info/exclude"].flatMap((name) => ["--git-path", name]);
  const [places, usersRules] = await Promise.all([
    git.attempt(["rev-parse", "--path-format=absolute", "--show-object-format", "--show-toplevel", ...paths]),
    git.attempt(["config", "--type=path", "core.excludesFile"]),
  ]);
  const [format, top = "", index = "", store = "", exclude = "", ...more] = places?.split("\n") ?? [];
  if (!places || more.length > 0 || !isUnder(folder, top)) return null;
  const ignoresFolder =
    top !== folder && (await git.attempt(["check-ignore", "--quiet", "--no-index", folder])) !== null;
  const usual = join(env.XDG_CONFIG_HOME || join(userHome(env), ".config"), "git/ignore");
  const rules = readRules(usersRules === null ? usual : resolve(top, usersRules)) + readRules(exclude);
  const prefix = toBytePath(withSlash(folder).slice(withSlash(top).length));
  return {
    git: git.with({ cwd: top }),
    top,
    prefix,
    format: format as ObjectFormat,
    index,
    store,
    rules,
    ignoresFolder,
  };
}

export function stampOfIndex({ index }: Repository): string {
  const stats = statSync(index, { bigint: true, throwIfNoEntry: false });
  return stats?.isFile() ? stampOf(stats) : "";
}
