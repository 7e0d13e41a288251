import { existsSync } from "node:fs";
import { join, relative } from "node:path";
import { OrcrError } from "../../contract/errors.js";
import { mayEdit } from "../../contract/vocabulary.js";
import { editableFolders } from "../../core/rights/access.js";
import { confined, loadsProject, requireUnconfined } from "../../core/rights/rights.js";
import type { WorktreeSource } from "../../core/turns/worktree.js";
import { distrusting } from "../../git/shared/distrust.js";
import { Git, GitError, withoutPathIn } from "../../git/shared/git.js";
import type { Environment } from "../../os/environment.js";
import { realPathOf } from "../../os/files.js";
import type { AgentSettings } from "../../store/agents.js";
import type { Call } from "../runtime/call.js";
import { filterWarnings, remedyFor } from "./filters.js";
import { readStatus, repositoryOf, submodulesOf } from "./git.js";

/** Finds the repository and its HEAD, or refuses. Nothing is made until the agent's turn starts. */
export async function findSource(
  call: Call,
  settings: AgentSettings,
  given: Environment,
  start?: string,
): Promise<WorktreeSource> {
  const { cwd, permissions } = settings;
  const caller = confined(call.caller);
  if (caller && !mayEdit(caller.settings.permissions)) requireUnconfined(call.caller, "add a branch and a worktree");
  const env = withoutPathIn(caller ? editableFolders(caller.settings) : [], given);
  try {
    const plain = new Git(cwd, env);
    const repository = await repositoryOf(plain);
    // A repository in a subfolder may be one that the caller made, with a config that runs its programs.
    if (caller && repository !== (await repositoryOf(new Git(caller.settings.cwd, env)).catch(() => null)))
      requireUnconfined(call.caller, "add a worktree to a repository other than the one that it works in");
    const { git: wary, filters } = permissions === "bypass" ? { git: plain, filters: [] } : await distrusting(plain);
    const git = caller ? wary : plain;
    const name = start ?? "HEAD";
    const [status, checkout, base] = await Promise.all([
      readStatus(git, caller === null),
      git.run(["rev-parse", "--show-toplevel"]),
      git.attempt(["rev-parse", "--verify", "--quiet", "--end-of-options", `${name}^{commit}`]),
    ]);
    if (base === null && start === undefined) throw unusable(`${cwd} has no commit yet`, "Make a first commit.");
    if (base === null || base.startsWith("^"))
      throw unusable(`--base ${name} names no commit`, "Give a branch, a tag or a commit. Fetch it first if need be.");
    const prefix = relative(checkout, cwd);
    if (prefix !== "" && (await git.attempt(["cat-file", "-t", `${base}:${prefix}`])) !== "tree")
      throw unusable(`${prefix}/ is not in ${name}`, `Commit it, or pass a --cwd that is in ${name}.`);
    const absent = loadsProject(settings) ? [] : await absentSubmodules(git, checkout);
    if (absent.length > 0)
      call.warn(
        `Below bypass orcr fetches no submodule, so run \`git submodule update --init\` for: ${absent.join(", ")}.`,
      );
    if (status.dirty && start === undefined)
      call.warn("The checkout is dirty. The worktree starts from HEAD, without its uncommitted changes.");
    if (filters.length > 0)
      call.warn(`Below bypass, a worktree is made without the repository's own git filters: ${filters.join(", ")}.`);
    for (const warning of await filterWarnings(git, base)) call.warn(warning);
    return { repository, checkout, base, prefix, folder: join(realPathOf(call.runtime.home.root), "worktrees") };
  } catch (thrown) {
    if (!(thrown instanceof GitError)) throw thrown;
    const hint = remedyFor(thrown.message) ?? "Start it in a git checkout, or pass one as --cwd.";
    throw unusable(`in ${cwd}, git says: ${thrown.message}`, hint);
  }
}

async function absentSubmodules(git: Git, top: string): Promise<string[]> {
  const paths = (await submodulesOf(git, top)).map(({ path }) => path);
  return paths.filter((path) => existsSync(join(top, path)) && !existsSync(join(top, path, ".git")));
}

function unusable(reason: string, hint: string): OrcrError {
  return new OrcrError("invalid_input", `Can't make a worktree: ${reason.replace(/\.$/, "")}.`, { hint });
}
