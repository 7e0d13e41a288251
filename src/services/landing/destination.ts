import { existsSync } from "node:fs";
import { basename, join } from "node:path";
import { OrcrError } from "../../contract/errors.js";
import { mayEdit } from "../../contract/vocabulary.js";
import { editableFolders } from "../../core/rights/access.js";
import { confined, requireUnconfined } from "../../core/rights/rights.js";
import { findOwner, type Owner } from "../../core/turns/worktree.js";
import { refOf } from "../../git/branches/commits.js";
import { distrusting } from "../../git/shared/distrust.js";
import { Git, withoutPathIn } from "../../git/shared/git.js";
import type { Environment } from "../../os/environment.js";
import type { Call } from "../runtime/call.js";
import { gitAt, gitOf, isTrusted, recordsOf, repositoryOf } from "../worktrees/git.js";

/** The branch that a landing moves. */
export interface Destination {
  /** Its name, or HEAD for a checkout that is on no branch. */
  into: string;
  /** The checkout that is on it, if any. */
  checkout: string | null;
  /** git in that checkout, or else in the repository. */
  git: Git;
  /** Whether that git runs the repository's own filters and merge drivers. */
  trusted: boolean;
  /** The caller's variables, for git. */
  env: Environment;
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

export async function findDestination(call: Call, owner: Owner, named: string | undefined): Promise<Destination> {
  const { runtime } = call;
  const caller = confined(call.caller);
  if (caller && !mayEdit(caller.settings.permissions)) requireUnconfined(call.caller, "land work");
  const env = withoutPathIn(caller ? editableFolders(caller.settings) : [], call.env);
  const repository = gitOf(owner.worktree, env);
  const checkouts = await checkoutsOf(repository);
  const source = caller ? await checkoutOfCaller(call, owner, env) : (owner.worktree.checkout ?? checkouts[0]?.path);
  const usual = checkouts.find(({ path }) => path === source)?.branch;
  const into = named ?? usual;
  if (caller && into !== usual) requireUnconfined(call.caller, "land into a branch other than that of its own cwd");
  if (into === undefined) {
    const hint = "Name a branch with --into.";
    throw new OrcrError("invalid_state", `The checkout that the worktree of ${owner.path} was made from is gone.`, {
      hint,
    });
  }
  const checkout = (into === usual ? source : checkouts.find(({ branch }) => branch === into)?.path) ?? null;
  const isBranch =
    into === usual || (into !== "HEAD" && (await repository.attempt(["show-ref", "--verify", refOf(into)])));
  const isOwn = into === owner.worktree.branch || checkout === owner.worktree.path;
  if (!isBranch || isOwn) {
    const message = isOwn ? `${into} is the branch that ${owner.path} works on.` : `There is no branch ${into}.`;
    throw new OrcrError("invalid_input", message, {
      hint: "--into takes a local branch, other than the agent's own. `git branch NAME` makes one.",
    });
  }
  // It may be the worktree of the agent's parent.
  const found = checkout === null ? null : findOwner(runtime.store, basename(checkout));
  const parent = found?.worktree.path === checkout ? found : null;
  const plain =
    checkout === null ? repository : parent ? gitAt(checkout, recordsOf(parent), env) : new Git(checkout, env);
  const trusted = !caller && (!parent || isTrusted(parent));
  const git = trusted ? plain : (await distrusting(plain)).git;
  if (checkout !== null) await requireSettled(git);
  return { into, checkout, git, trusted, env };
}

/** The branch that a checkout is on, or HEAD. */
export async function branchOf(git: Git): Promise<string> {
  return (await git.attempt(["symbolic-ref", "--quiet", "HEAD"]))?.replace("refs/heads/", "") ?? "HEAD";
}

async function checkoutsOf(repository: Git): Promise<{ path: string; branch: string }[]> {
  const records = (await repository.run(["worktree", "list", "--porcelain"])).split("\n\n");
  return records.flatMap((record) => {
    const path = /^worktree (.*)/.exec(record)?.[1] ?? "";
    const branch = /^branch refs\/heads\/(.*)/m.exec(record)?.[1] ?? "HEAD";
    return /^bare$/m.test(record) || !existsSync(path) ? [] : { path, branch };
  });
}

async function checkoutOfCaller({ caller }: Call, owner: Owner, env: Environment): Promise<string> {
  const git = new Git(caller.agent?.settings.cwd ?? "/", env);
  if ((await repositoryOf(git).catch(() => null)) !== owner.worktree.repository)
    requireUnconfined(caller, "land work in a repository other than the one that it works in");
  return git.run(["rev-parse", "--show-toplevel"]);
}

/** What the checkout with these records is in the middle of, such as "a merge". */
export function unfinishedIn(records: string): string | undefined {
  return Object.entries(UNFINISHED).find(([file]) => existsSync(join(records, file)))?.[1];
}

async function requireSettled(git: Git): Promise<void> {
  const what = unfinishedIn(await git.run(["rev-parse", "--absolute-git-dir"]));
  if (!what) return;
  throw new OrcrError("invalid_state", `${git.cwd} is in the middle of ${what}, so nothing can land there.`, {
    hint: "Finish or abort that first. `git status` says how.",
  });
}
