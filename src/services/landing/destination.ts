import { basename } from "node:path";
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
import { gitAt, gitDirectoryOf, gitOf, hasBypass, repositoryOf } from "../worktrees/git.js";
import { checkoutsOf, requireBranchSettled, requireSettled } from "./checkouts.js";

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
  /** The filters that it leaves out. */
  filters: string[];
  /** The caller's variables, for git. */
  env: Environment;
}

/** `areTrusted` says whether all who are to land have `bypass`. One landing may bring a script that the next would run. */
export async function findDestination(
  call: Call,
  owner: Owner,
  named: string | undefined,
  areTrusted: boolean,
): Promise<Destination> {
  const { runtime } = call;
  const caller = confined(call.caller);
  if (caller && !mayEdit(caller.settings.permissions)) requireUnconfined(call.caller, "land work");
  const env = withoutPathIn(caller ? editableFolders(caller.settings) : [], call.env);
  const repository = gitOf(owner.worktree, env);
  const known = caller ? await checkoutOfCaller(call, owner, env) : owner.worktree.checkout;
  const checkouts = await checkoutsOf(repository, known);
  const source = known ?? checkouts.find(({ isMain }) => isMain)?.path;
  const usual = checkouts.find(({ path }) => path === source)?.branch;
  const into = named ?? usual;
  if (caller && into !== usual) requireUnconfined(call.caller, "land into a branch other than that of its own cwd");
  if (into === undefined) {
    const hint = "Name a branch with --into.";
    throw new OrcrError(
      "invalid_state",
      `The checkout that the worktree of ${owner.path} was made from is gone, or not known.`,
      {
        hint,
      },
    );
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
    checkout === null ? repository : parent ? gitAt(checkout, gitDirectoryOf(parent), env) : new Git(checkout, env);
  const trusted = areTrusted && !caller && (!parent || hasBypass(parent));
  const { git, filters } = trusted ? { git: plain, filters: [] } : await distrusting(plain);
  if (checkout === null) requireBranchSettled(owner.worktree.repository, into);
  else await requireSettled(git);
  return { into, checkout, git, trusted, filters, env };
}

async function checkoutOfCaller({ caller }: Call, owner: Owner, env: Environment): Promise<string> {
  const git = new Git(caller.agent?.settings.cwd ?? "/", env);
  if ((await repositoryOf(git).catch(() => null)) !== owner.worktree.repository)
    requireUnconfined(caller, "land work in a repository other than the one that it works in");
  return git.run(["rev-parse", "--show-toplevel"]);
}
