import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import { OrcrError } from "../../contract/errors.js";
import { refOf } from "../../git/branches/commits.js";
import type { Git } from "../../git/shared/git.js";
import { namesIn, readOwnFile } from "../../os/files.js";
import { ignoreErrors } from "../../os/ignore-errors.js";

// What a landing needs to know of a repository's checkouts.

interface Checkout {
  path: string;
  /** HEAD if it is on none. */
  branch: string;
  isMain: boolean;
}

/** The files by which git knows that a checkout is in the middle of something. */
const UNFINISHED = {
  "rebase-merge": "a rebase",
  "rebase-apply": "a rebase",
  MERGE_HEAD: "a merge",
  CHERRY_PICK_HEAD: "a cherry-pick",
  REVERT_HEAD: "a revert",
  BISECT_LOG: "a bisection",
};

/** These name the branch that a checkout will go back to, when it is on none meanwhile. */
const RETURNS_TO = ["rebase-merge/head-name", "rebase-apply/head-name", "BISECT_START"];

/** `source` is a checkout that is known to be one of them. */
export async function checkoutsOf(repository: Git, source: string | null): Promise<Checkout[]> {
  // A path may have a line feed in it, and `-z` needs git 2.36.
  const records = (await repository.run(["worktree", "list", "--porcelain"])).split(/\n\n(?=worktree \/)/);
  const paths = records.map((record) => /^worktree (.*)\n(?:HEAD \w{40}|bare\n?$)/s.exec(record)?.[1] ?? "");
  // Where the git directory lies apart from the main checkout, as a submodule's does, git lists that directory.
  if (paths[0] === repository.cwd) {
    const top = await repository.attempt(["config", "core.worktree"]);
    paths[0] =
      top === null
        ? source !== null && !paths.includes(source)
          ? source
          : repository.cwd
        : resolve(repository.cwd, top);
  }
  return records.flatMap((record, at) => {
    const path = paths[at] as string;
    const branch = /\nbranch refs\/heads\/([^\n]*)/.exec(record)?.[1] ?? "HEAD";
    return /\nbare\n?$/.test(record) || !existsSync(path) ? [] : { path, branch, isMain: at === 0 };
  });
}

/** The branch that a checkout is on, or HEAD. */
export async function branchOf(git: Git): Promise<string> {
  return (await git.attempt(["symbolic-ref", "--quiet", "HEAD"]))?.replace("refs/heads/", "") ?? "HEAD";
}

/** What the checkout with these records is in the middle of, such as "a merge". */
export function unfinishedIn(records: string): string | undefined {
  return Object.entries(UNFINISHED).find(([file]) => existsSync(join(records, file)))?.[1];
}

export async function requireSettled(git: Git): Promise<void> {
  const what = unfinishedIn(await git.run(["rev-parse", "--absolute-git-dir"]));
  if (what) throw unsettled(git.cwd, what);
}

/** A rebase would set its branch again when it ends, and so drop what has landed there. */
export function requireBranchSettled(repository: string, branch: string): void {
  const linked = join(repository, "worktrees");
  for (const records of [repository, ...namesIn(linked).map((name) => join(linked, name))]) {
    const held = RETURNS_TO.map((file) => ignoreErrors(() => readOwnFile(join(records, file)))?.trim());
    if (held.includes(refOf(branch)) || held.includes(branch))
      throw unsettled(branch, unfinishedIn(records) ?? "a rebase");
  }
}

function unsettled(place: string, what: string): OrcrError {
  return new OrcrError("invalid_state", `${place} is in the middle of ${what}, so nothing can land there.`, {
    hint: "Finish or abort that first. `git status` says how.",
  });
}
