import { existsSync, mkdirSync } from "node:fs";
import { join, relative } from "node:path";
import { messageOf } from "../../contract/errors.js";
import { LIMITS } from "../../contract/limits.js";
import { loadsProject } from "../../core/rights/rights.js";
import type { Owner } from "../../core/turns/worktree.js";
import { Git, GitError } from "../../git/shared/git.js";
import type { Environment } from "../../os/environment.js";
import { isUnder, removeTree } from "../../os/files.js";
import { submodulesOf } from "./git.js";
import type { Provided } from "./provided.js";

interface Outcome extends Pick<Provided, "submodules"> {
  /** Why some could not be checked out. */
  notices: string[];
}

/**
 * Checks out the submodules of the worktree, and theirs. Each is cloned from the checkout's own copy if that has its
 * commit. Its address came with the project, so only a trusted one is fetched over the network.
 */
export async function checkOutSubmodules(owner: Owner, git: Git, env: Environment): Promise<Outcome> {
  const outcome: Outcome = { submodules: [], notices: [] };
  for (const { name, path: inner } of await submodulesOf(git, git.cwd)) {
    const entry = await git.attempt(["ls-files", "--stage", "--", `:(literal)${inner}`]);
    const commit = /^160000 (\w+) 0\t[^\n]*$/.exec(entry ?? "")?.[1];
    if (!commit || (await isLeftOut(git, name))) continue;
    const folder = join(git.cwd, inner);
    const path = relative(owner.worktree.path, folder);
    try {
      const local = await localCopy(owner, path, commit, env);
      await update(git, { name, path: inner }, local, loadsProject(owner.settings) ? env.GIT_ALLOW_PROTOCOL : "");
      const gitDirectory = await new Git(folder, env).run(["rev-parse", "--absolute-git-dir"]);
      const within = git.with({ cwd: folder, variables: { GIT_DIR: gitDirectory, GIT_WORK_TREE: folder } });
      const { submodules, notices } = await checkOutSubmodules(owner, within, env);
      outcome.submodules.push({ path, gitDirectory, commit }, ...submodules);
      outcome.notices.push(...notices);
    } catch (thrown) {
      if (!(thrown instanceof GitError)) throw thrown;
      removeTree(folder);
      mkdirSync(folder);
      outcome.notices.push(`The submodule ${path} is not checked out: ${messageOf(thrown).split("\n")[0]}`);
    }
  }
  return outcome;
}

/** As in git, the repository's config beats .gitmodules. */
async function isLeftOut(git: Git, name: string): Promise<boolean> {
  const read = (...from: string[]): Promise<string | null> =>
    git.attempt(["config", ...from, `submodule.${name}.update`]);
  return ((await read()) ?? (await read("--file", ".gitmodules"))) === "none";
}

/** The git directory of that submodule in the checkout, if it has the commit. */
async function localCopy({ worktree }: Owner, path: string, commit: string, env: Environment): Promise<string | null> {
  const { checkout, repository } = worktree;
  if (checkout === null || !existsSync(join(checkout, path, ".git"))) return null;
  const git = new Git(join(checkout, path), env, { variables: { GIT_ALLOW_PROTOCOL: "" } });
  const found = await git.attempt(["rev-parse", "--absolute-git-dir", "--verify", "--quiet", `${commit}^{commit}`]);
  const [directory = ""] = found?.split("\n") ?? [];
  // A confined agent could have put a link there, to a repository that it may not read.
  return isUnder(directory, repository) || isUnder(directory, checkout) ? directory : null;
}

/**
 * The settings are given for this one command, so that the repository's config stays as it is. Without a `local` copy
 * it is fetched by one of `protocols`, which no config can add to. Undefined allows the usual ones.
 */
async function update(
  git: Git,
  { name, path }: { name: string; path: string },
  local: string | null,
  protocols: string | undefined,
): Promise<void> {
  const source: [key: string, value: string][] = local ? [[`submodule.${name}.url`, local]] : [];
  const configured = git.configured([[`submodule.${name}.active`, "true"], ...source]);
  const args = ["submodule", "--quiet", "update", "--checkout", "--no-recommend-shallow", "--", `:(literal)${path}`];
  await configured
    .with({ variables: { GIT_ALLOW_PROTOCOL: local ? "file" : protocols } })
    .run(args, { timeoutMs: LIMITS.checkout_ms });
}
