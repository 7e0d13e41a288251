import { existsSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { LIMITS } from "../../contract/limits.js";
import type { Owner } from "../../core/turns/worktree.js";
import { withIdentity } from "../../git/branches/commits.js";
import { lookerIn } from "../../git/snapshots/files.js";
import { locate } from "../../os/byte-paths.js";
import type { Environment } from "../../os/environment.js";
import { readOwnFile, writePrivateFile } from "../../os/files.js";
import type { Call } from "../runtime/call.js";
import { gitIn, recordsOf } from "../worktrees/git.js";

// To have an agent mend a landing, the branch is merged into its worktree, and conflicts are left there for it to edit.

/** What orcr notes before it merges, with git's records of the worktree. */
interface Merging {
  /** Byte paths. */
  conflicts: string[];
  /** The id of the agent's newest turn until then. */
  after: number;
}

const NOTE = "orcr-merging.json";
const MARKER = /^(<{7}|>{7}) /m;

/** Merges a commit into the worktree, and leaves that uncommitted. The caller holds the worktree's lock. */
export async function mergeInto(
  { runtime }: Call,
  owner: Owner,
  commit: string,
  conflicts: string[],
  env: Environment,
): Promise<void> {
  const records = recordsOf(owner);
  const after = runtime.store.turns.newestOf(owner.id)?.id ?? 0;
  writePrivateFile(join(records, NOTE), JSON.stringify({ conflicts, after } satisfies Merging));
  if (existsSync(join(records, "MERGE_HEAD"))) return;
  const git = await withIdentity(await gitIn(owner, env));
  const options = [
    "--no-commit",
    "--no-ff",
    "--no-squash",
    "--no-autostash",
    "--no-rerere-autoupdate",
    "--no-verify-signatures",
  ];
  await git.runDetached(["merge", "--quiet", ...options, commit], LIMITS.checkout_ms).catch((thrown: unknown) => {
    if (!existsSync(join(records, "MERGE_HEAD"))) throw thrown;
  });
}

/** The conflicts that the worktree still has. One without markers, as in a binary file, needs a completed turn. */
export async function unresolvedIn({ runtime }: Call, owner: Owner, env: Environment): Promise<string[]> {
  const { path: root } = owner.worktree;
  const note = join(recordsOf(owner), NOTE);
  const merging: Merging | null = JSON.parse(readOwnFile(note) ?? "null");
  if (!existsSync(root) || !existsSync(recordsOf(owner))) return [];
  const entries = await (await gitIn(owner, env)).fields(["ls-files", "-z", "--unmerged"]);
  const unmerged = entries.map((entry) => entry.slice(entry.indexOf("\t") + 1));
  const newest = runtime.store.turns.newestOf(owner.id);
  const hasAnswered = newest?.status === "completed" && newest.id > (merging?.after ?? 0);
  const look = lookerIn(root);
  const hasMarkers = (path: string): boolean => {
    const stats = look(path);
    return stats !== "denied" && stats?.isFile() === true && MARKER.test(readFileSync(locate(root, path), "latin1"));
  };
  const suspects = [...new Set([...unmerged, ...(merging?.conflicts ?? [])])].sort();
  const unresolved = suspects.filter((path) => hasMarkers(path) || (!hasAnswered && unmerged.includes(path)));
  if (unresolved.length === 0) rmSync(note, { force: true });
  return unresolved;
}
