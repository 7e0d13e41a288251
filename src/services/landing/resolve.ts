import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type { Owner } from "../../core/turns/worktree.js";
import { editsBetweenTrees, mergeCommits, withIdentity } from "../../git/branches/commits.js";
import { revertFiles } from "../../git/branches/fast-forward.js";
import { LastingCommand } from "../../git/branches/lasting-command.js";
import { lstatIn } from "../../git/snapshots/files.js";
import { locate } from "../../os/byte-paths.js";
import type { Environment } from "../../os/environment.js";
import { readOwnFile, writePrivateFile } from "../../os/files.js";
import type { Call } from "../runtime/call.js";
import type { Runtime } from "../runtime/runtime.js";
import { gitDirectoryOf, gitIn } from "../worktrees/git.js";
import { untouchedAmong } from "../worktrees/provided.js";

// To have an agent mend a landing, the branch is merged into its worktree, and conflicts are left there for it to edit.

/** What orcr notes before it merges, in the worktree's git directory. */
interface Merging {
  /** The byte paths of all that the worktree has had, since an undo may bring their markers back. */
  conflicts: string[];
  /** The id of the agent's newest turn until then. */
  after: number;
  /** While git is at work: when it began, at which commit, and the tree that it is writing. */
  writing?: { at: number; head: string; tree: string };
}

const NOTE = "orcr-merging.json";
const MERGE = [
  ...["merge", "--quiet", "--no-commit", "--no-ff", "--no-squash"],
  ...["--no-autostash", "--no-rerere-autoupdate", "--no-verify-signatures"],
];
const MARKER = /^(<{7,}|>{7,}) /m;

/** Merges a commit into the worktree, and leaves that uncommitted. The caller holds the worktree's lock. */
export async function mergeInto(
  { runtime }: Call,
  owner: Owner,
  commit: string,
  conflicts: string[],
  env: Environment,
): Promise<void> {
  const records = gitDirectoryOf(owner);
  const all = [...new Set([...(noteOf(owner)?.conflicts ?? []), ...conflicts])];
  const merging: Merging = { conflicts: all, after: runtime.store.turns.newestOf(owner.id)?.id ?? 0 };
  const isMerging = (): boolean => existsSync(join(records, "MERGE_HEAD"));
  if (!isMerging()) {
    const git = await withIdentity(await gitIn(owner, env));
    const head = await git.run(["rev-parse", "--verify", "HEAD"]);
    const { tree } = await mergeCommits(git, head, commit);
    // git would refuse to replace a file that the setup has changed, such as a lock file.
    await revertFiles(git, untouchedAmong(owner, await editsBetweenTrees(git, "HEAD", tree)));
    commandOf(runtime, owner).forget();
    saveNote(owner, { ...merging, writing: { at: Date.now(), head, tree } });
    await commandOf(runtime, owner)
      .run(git, [...MERGE, commit])
      .catch((thrown: unknown) => {
        if (isMerging()) return;
        // After a refusal, the files that are in the way stay as they are.
        if (commandOf(runtime, owner).hasEnded()) saveNote(owner, merging);
        throw thrown;
      });
  }
  saveNote(owner, merging);
}

/** Takes back a merge that was cut short, so that half of it is not taken for the agent's work. */
export async function settleMerge({ runtime }: Call, owner: Owner, env: Environment): Promise<void> {
  const { writing, ...merging } = noteOf(owner) ?? { conflicts: [], after: 0 };
  if (!writing || !existsSync(owner.worktree.path)) return;
  const git = await gitIn(owner, env);
  await commandOf(runtime, owner).stop();
  await commandOf(runtime, owner).removeLocks(git, "HEAD", writing.at);
  const hasWorked = (runtime.store.turns.newestOf(owner.id)?.id ?? 0) > merging.after;
  const isMerged =
    existsSync(join(gitDirectoryOf(owner), "MERGE_HEAD")) || (await git.run(["rev-parse", "HEAD"])) !== writing.head;
  if (!hasWorked && !isMerged) {
    await git.run(["read-tree", "--reset", "HEAD"]);
    await revertFiles(git, await editsBetweenTrees(git, "HEAD", writing.tree));
  }
  saveNote(owner, merging);
}

/** The conflicts that the worktree still has. One without markers, as in a binary file, needs a completed turn. */
export async function unresolvedIn({ runtime }: Call, owner: Owner, env: Environment): Promise<string[]> {
  const { path: root } = owner.worktree;
  const merging = noteOf(owner);
  if (!existsSync(root) || !existsSync(gitDirectoryOf(owner))) return [];
  const entries = await (await gitIn(owner, env)).fields(["ls-files", "-z", "--unmerged"]);
  const unmerged = entries.map((entry) => entry.slice(entry.indexOf("\t") + 1));
  const newest = runtime.store.turns.newestOf(owner.id);
  const hasAnswered = newest?.status === "completed" && newest.id > (merging?.after ?? 0);
  const lstat = lstatIn(root);
  const hasMarkers = (path: string): boolean => {
    const stats = lstat(path);
    return stats !== "denied" && stats?.isFile() === true && MARKER.test(readFileSync(locate(root, path), "latin1"));
  };
  const suspects = [...new Set([...unmerged, ...(merging?.conflicts ?? [])])].sort();
  return suspects.filter((path) => hasMarkers(path) || (!hasAnswered && unmerged.includes(path)));
}

function noteOf(owner: Owner): Merging | null {
  return JSON.parse(readOwnFile(join(gitDirectoryOf(owner), NOTE)) ?? "null");
}

function saveNote(owner: Owner, merging: Merging): void {
  writePrivateFile(join(gitDirectoryOf(owner), NOTE), JSON.stringify(merging));
}

function commandOf({ home }: Runtime, owner: Owner): LastingCommand {
  return new LastingCommand(home, join(gitDirectoryOf(owner), "orcr-trace"));
}
