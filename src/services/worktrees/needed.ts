import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { findOwner, isPresent, type Owner } from "../../core/turns/worktree.js";
import type { Git } from "../../git/git.js";
import type { Runtime } from "../runtime/runtime.js";
import { gitIn, gitOf, isTrusted, readStatus, recordsOf } from "./survey.js";

/** Entries of the index, by tag and mode. `S` is skip-worktree, and lower case is assume-unchanged. */
const UNWATCHED = /^[Sa-z] /;
const SUBMODULE = /^. 160000 /;

/** Whether an agent is using the worktree or it holds work. When git can't tell, it does. */
export async function needsWorktree(runtime: Runtime, id: string): Promise<boolean> {
  const owner = findOwner(runtime.store, id);
  if (!owner) return false;
  if (runtime.store.agents.busyIn(owner.worktree.path).length > 0) return true;
  if (!isPresent(owner.worktree) || !existsSync(owner.worktree.path)) return false;
  return holdsWork(runtime, owner).catch(() => true);
}

async function holdsWork(runtime: Runtime, owner: Owner): Promise<boolean> {
  if (existsSync(join(recordsOf(owner), "locked"))) return true;
  const git = await gitIn(owner, runtime.ownEnvironment);
  const { head, dirty } = await readStatus(git, isTrusted(owner));
  if (dirty || head === null || (await hasUnseenFiles(git, owner.worktree.path))) return true;
  return !(await isMerged(runtime, owner, [head, `refs/heads/${owner.worktree.branch}`]));
}

/** Files that `git status` passes over: ignored ones, those that it was told to skip, and those in a submodule's folder. */
async function hasUnseenFiles(git: Git, path: string): Promise<boolean> {
  if ((await git.run(["ls-files", "--others", "--directory", "--no-empty-directory"])) !== "") return true;
  const entries = (await git.run(["ls-files", "--stage", "-v", "-z"])).split("\0");
  const present = (kind: RegExp): string[] =>
    entries
      .filter((entry) => kind.test(entry))
      .map((entry) => join(path, entry.slice(entry.indexOf("\t") + 1)))
      .filter(existsSync);
  return present(UNWATCHED).length > 0 || present(SUBMODULE).some((folder) => readdirSync(folder).length > 0);
}

/** Whether every commit of `tips` is in the base or in the main checkout's HEAD. */
export async function isMerged({ ownEnvironment }: Runtime, { worktree }: Owner, tips: string[]): Promise<boolean> {
  const others = ["--not", worktree.base, "HEAD", "--"];
  return (await gitOf(worktree, ownEnvironment).run(["rev-list", "-1", "--ignore-missing", ...tips, ...others])) === "";
}
