import { copyFileSync, existsSync, renameSync, rmSync, statSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { listPaths } from "../../contract/changes.js";
import { OrcrError } from "../../contract/errors.js";
import { LIMITS } from "../../contract/limits.js";
import { isPresent, type Owner } from "../../core/turns/worktree.js";
import { isAncestor, makeCommit, treeOf } from "../../git/branches/commits.js";
import { distrusting } from "../../git/shared/distrust.js";
import type { Git } from "../../git/shared/git.js";
import { fromBytePath, nulSeparated } from "../../os/byte-paths.js";
import type { Environment } from "../../os/environment.js";
import { readOwnFile } from "../../os/files.js";
import { gitAt, gitIn, gitOf, isTrusted, recordsOf } from "../worktrees/git.js";
import { findWork, type LooseFile } from "../worktrees/work.js";

/** The commit that has all of an agent's work. */
export interface Tip {
  commit: string;
  /** Whether it was made just now. */
  isNew: boolean;
}

/** Commits what the agent has left in its worktree, on its branch. Null if it has neither worktree nor branch. */
export async function commitWork(
  owner: Owner,
  env: Environment,
  message: string,
  maySign: boolean,
): Promise<Tip | null> {
  const { worktree } = owner;
  if (!isPresent(worktree) || !existsSync(worktree.path)) {
    const commit = await gitOf(worktree, env).attempt([
      "rev-parse",
      "--verify",
      "--quiet",
      `refs/heads/${worktree.branch}`,
    ]);
    return commit === null ? null : { commit, isNew: false };
  }
  const git = await gitIn(owner, env);
  const { uncommitted, unlandable } = await findWork(owner, git);
  if (unlandable.length > 0)
    throw cannotCommit(
      "It has work in a submodule or a repository of its own",
      unlandable,
      `Commit and push that from ${worktree.path} yourself.`,
    );
  if (!isTrusted(owner)) await requireNoOwnFilter(owner, git, uncommitted, env);

  const records = recordsOf(owner);
  const head = await git.run(["rev-parse", "--verify", "HEAD"]);
  const merging = readOwnFile(join(records, "MERGE_HEAD"))?.trim();
  const parents = merging && !(await isAncestor(git, merging, head)) ? [head, merging] : [head];
  // A kill leaves no lock on the real index this way, and the worktree is as it was until HEAD moves.
  const draft = join(records, "orcr-index");
  const tree = await stage(git, join(records, "index"), draft, uncommitted);
  const isNew = parents.length > 1 || tree !== (await treeOf(git, head));
  const commit = isNew ? await makeCommit(git, tree, parents, message, maySign) : head;
  renameSync(draft, join(records, "index"));
  if (isNew) await git.runDetached(["update-ref", "-m", "orcr: land", "HEAD", commit, head], LIMITS.checkout_ms);
  if (merging) await git.run(["merge", "--quit"]);
  return { commit, isNew };
}

/** Gives the tree of a copy of the index, with the files as they now are. */
async function stage(git: Git, index: string, draft: string, files: LooseFile[]): Promise<string> {
  rmSync(`${draft}.lock`, { force: true });
  copyFileSync(index, draft);
  // git goes by the index's time to know which entries it can trust by their stat.
  utimesSync(draft, new Date(), statSync(index).mtime);
  const staging = git.with({ variables: { GIT_INDEX_FILE: draft } });
  const update = (options: string[], some: LooseFile[]): Promise<string> =>
    staging.run(["update-index", ...options, "-z", "--stdin"], {
      input: nulSeparated(some.map(({ path }) => path)),
      timeoutMs: LIMITS.checkout_ms,
    });
  const isDeleted = ({ state }: LooseFile): boolean => /^[^U]D/.test(state);
  await update(["--force-remove"], files.filter(isDeleted));
  await update(
    ["--add", "--remove", "--replace"],
    files.filter((file) => file.state[1] !== " " && !isDeleted(file)),
  );
  return staging.run(["write-tree"]);
}

/** Without its filter a file would be committed in another form than it should be, such as unencrypted. */
async function requireNoOwnFilter(owner: Owner, git: Git, files: LooseFile[], env: Environment): Promise<void> {
  const { filters } = await distrusting(gitAt(owner.worktree.path, recordsOf(owner), env));
  if (filters.length === 0) return;
  const fields = await git.fields(["check-attr", "-z", "--stdin", "filter"], {
    input: nulSeparated(files.map(({ path }) => path)),
  });
  const filtered = fields.filter((_, at) => at % 3 === 0 && filters.includes(fromBytePath(fields[at + 2] ?? "")));
  if (filtered.length === 0) return;
  const hint = `Read the changes, and commit them in ${owner.worktree.path} yourself.`;
  throw cannotCommit("Below bypass orcr runs no filter of the repository's own, which is needed", filtered, hint);
}

function cannotCommit(why: string, paths: string[], hint: string): OrcrError {
  return new OrcrError("output_invalid", `${why}, at: ${listPaths(paths.map(fromBytePath))}. ${hint}`);
}
