import { copyFileSync, existsSync, renameSync, rmSync, statSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { OrcrError } from "../../contract/errors.js";
import { LIMITS } from "../../contract/limits.js";
import { isPresent, type Owner } from "../../core/turns/worktree.js";
import { isAncestor, makeCommit, refOf, treeOf } from "../../git/branches/commits.js";
import { distrusting } from "../../git/shared/distrust.js";
import type { Git } from "../../git/shared/git.js";
import { nulSeparated } from "../../os/byte-paths.js";
import type { Environment } from "../../os/environment.js";
import { readOwnFile } from "../../os/files.js";
import { filtersOf, lackingFilters } from "../worktrees/filters.js";
import { gitAt, gitDirectoryOf, gitIn, gitOf, hasBypass } from "../worktrees/git.js";
import { findUnsavedWork, type LooseFile } from "../worktrees/work.js";
import { unfinishedIn } from "./checkouts.js";
import { cannotLand, needsOwnFilter } from "./edits.js";

/** The commit that has all of an agent's work. */
export interface Tip {
  commit: string;
  /** Whether it was made just now. */
  isNew: boolean;
}

export interface Messages {
  work: string;
  merge: string;
}

/** Commits what the agent has left in its worktree, on its branch. Null if it has left nothing. */
export async function commitWork(
  owner: Owner,
  env: Environment,
  messages: Messages,
  maySign: boolean,
): Promise<Tip | null> {
  const { worktree } = owner;
  if (!isPresent(worktree) || !existsSync(worktree.path)) {
    // Once it has landed its branch is deleted, but the same work may land elsewhere, or again after a reset.
    const find = (name: string): Promise<string | null> =>
      gitOf(worktree, env).attempt(["rev-parse", "--verify", "--quiet", `${name}^{commit}`]);
    const { branch, landed } = worktree;
    const commit = (await find(refOf(branch))) ?? (landed && ((await find(landed.head)) ?? landed.commit));
    return commit === null ? null : { commit, isNew: false };
  }
  const records = gitDirectoryOf(owner);
  const unfinished = unfinishedIn(records);
  if (unfinished && unfinished !== "a merge")
    throw new OrcrError("output_invalid", `It is in the middle of ${unfinished}.`, {
      hint: `Finish or abort that in ${worktree.path}.`,
    });
  const git = await gitIn(owner, env);
  const { uncommitted, stagedCopies, unlandable } = await findUnsavedWork(owner, git);
  if (unlandable.length > 0)
    throw cannotLand(
      "It has work in a submodule or in a repository of its own",
      unlandable,
      `Commit and push that work yourself, or move it out of ${worktree.path}.`,
    );
  await requireFilters(owner, git, uncommitted, env);

  const head = await git.run(["rev-parse", "--verify", "HEAD"]);
  const merging = readOwnFile(join(records, "MERGE_HEAD"))?.trim();
  // The branch comes first, so that its own line of first parents goes on.
  const parents = merging && !(await isAncestor(git, merging, head)) ? [merging, head] : [head];
  // A kill leaves no lock on the real index this way, and the worktree is as it was until HEAD moves.
  const draft = join(records, "orcr-index");
  const tree = await stage(git, join(records, "index"), draft, uncommitted, stagedCopies);
  const isNew = parents.length > 1 || tree !== (await treeOf(git, head));
  const message = parents.length > 1 ? messages.merge : messages.work;
  const commit = isNew ? await makeCommit(git, tree, parents, message, maySign) : head;
  renameSync(draft, join(records, "index"));
  if (isNew) await git.runDetached(["update-ref", "-m", "orcr: land", "HEAD", commit, head], LIMITS.checkout_ms);
  if (merging) await git.run(["merge", "--quit"]);
  return { commit, isNew };
}

/** Gives the tree of a copy of the index, with the files as they now are. */
async function stage(
  git: Git,
  index: string,
  draft: string,
  files: LooseFile[],
  without: LooseFile[],
): Promise<string> {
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
  await update(["--force-remove"], [...files.filter(isDeleted), ...without]);
  await update(
    ["--add", "--remove", "--replace"],
    files.filter((file) => file.state[1] !== " " && !isDeleted(file)),
  );
  return staging.run(["write-tree"]);
}

function isDeleted({ state }: LooseFile): boolean {
  return /^[^U]D/.test(state);
}

/** Without its filter a file would be committed in another form than it should be, such as unencrypted. */
async function requireFilters(owner: Owner, git: Git, files: LooseFile[], env: Environment): Promise<void> {
  const paths = files.filter((file) => !isDeleted(file)).map(({ path }) => path);
  const filters = await filtersOf(git, paths);
  const used = [...new Set(filters.values())];
  const needing = (names: string[]): string[] => paths.filter((path) => names.includes(filters.get(path) ?? ""));
  if (used.length === 0) return;
  const plain = gitAt(owner.worktree.path, gitDirectoryOf(owner), env);
  const [lacking] = await lackingFilters(plain, used);
  if (lacking)
    throw cannotLand(`git has no filter ${lacking.name} for its files`, needing([lacking.name]), lacking.remedy);
  const filtered = hasBypass(owner) ? [] : needing((await distrusting(plain)).filters);
  if (filtered.length > 0) throw needsOwnFilter(owner, filtered);
}
