import { realpathSync } from "node:fs";
import { join } from "node:path";
import { OrcrError } from "../../contract/errors.js";
import { mayEdit } from "../../contract/vocabulary.js";
import { confined, requireUnconfined } from "../../core/rights/rights.js";
import type { WorktreeSource } from "../../core/turns/worktree.js";
import { Git, GitError } from "../../git/git.js";
import type { Environment } from "../../os/environment.js";
import type { AgentSettings } from "../../store/agents.js";
import type { Call } from "../runtime/call.js";
import { readStatus } from "./survey.js";

/** Finds the repository and its HEAD, or refuses. Nothing is made until the agent's turn starts. */
export async function findSource(call: Call, settings: AgentSettings, env: Environment): Promise<WorktreeSource> {
  const { cwd, permissions } = settings;
  const caller = confined(call.caller);
  if (caller && !mayEdit(caller.settings.permissions)) requireUnconfined(call.caller, "add a branch and a worktree");
  try {
    const plain = new Git(cwd, env);
    const repository = await repositoryOf(plain);
    // A repository in a subfolder may be one that the caller made, with a config that runs its programs.
    if (caller && repository !== (await repositoryOf(new Git(caller.settings.cwd, env)).catch(() => null)))
      requireUnconfined(call.caller, "add a worktree to a repository other than the one that it works in");
    const git = caller ? await plain.distrusting() : plain;
    const [status, prefix, filters] = await Promise.all([
      readStatus(git, caller === null),
      git.run(["rev-parse", "--show-prefix"]),
      permissions === "bypass" ? [] : git.ownFilters(),
    ]);
    if (status.head === null) throw unusable(`${cwd} has no commit yet`, "Make a first commit.");
    if (prefix !== "" && (await git.attempt(["cat-file", "-t", `${status.head}:${prefix.slice(0, -1)}`])) !== "tree")
      throw unusable(`${prefix} is not in HEAD`, "Commit it, or pass a --cwd that is in HEAD.");
    if (status.dirty)
      call.warn("The checkout is dirty. The worktree starts from HEAD, without its uncommitted changes.");
    if (filters.length > 0)
      call.warn(`Below bypass, a worktree is made without the repository's own git filters: ${filters.join(", ")}.`);
    return { repository, base: status.head, prefix, folder: join(realpathSync(call.runtime.home.root), "worktrees") };
  } catch (thrown) {
    if (!(thrown instanceof GitError)) throw thrown;
    throw unusable(`in ${cwd}, git says: ${thrown.message}`, "Start it in a git checkout, or pass one as --cwd.");
  }
}

function repositoryOf(git: Git): Promise<string> {
  return git.run(["rev-parse", "--path-format=absolute", "--git-common-dir"]);
}

function unusable(reason: string, hint: string): OrcrError {
  return new OrcrError("invalid_input", `Can't make a worktree: ${reason.replace(/\.$/, "")}.`, { hint });
}
