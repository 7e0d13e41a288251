import { readFileSync, rmSync } from "node:fs";
import type { Edit } from "../../contract/changes.js";
import { LIMITS } from "../../contract/limits.js";
import { fromBytePath, locate, nulSeparated } from "../../os/byte-paths.js";
import type { Git } from "../shared/git.js";
import { lstatIn } from "../snapshots/files.js";
import { obstructed, removeFiles } from "../snapshots/restore.js";
import { editsBetweenTrees } from "./commits.js";
import { isSince } from "./lasting-command.js";

// What comes before a checkout is moved on to a later commit, and after, if that was cut short.

/** The user's config could otherwise change what it does. */
export const FAST_FORWARD = [
  "merge",
  "--quiet",
  "--ff-only",
  "--no-squash",
  "--no-overwrite-ignore",
  "--no-autostash",
  "--no-verify-signatures",
];

/** The byte paths at which the edits would overwrite something of the user's: an uncommitted change, or any other file. */
export async function usersFilesAt(git: Git, edits: Edit[]): Promise<string[]> {
  const options = ["--porcelain", "-z", "--untracked-files=no", "--no-renames", "--ignore-submodules=all"];
  const dirty = new Set((await git.fields(["status", ...options])).map((line) => line.slice(3)));
  return [
    ...new Set([...edits.map(({ path }) => path).filter((path) => dirty.has(path)), ...obstructed(git.cwd, edits)]),
  ].sort();
}

/** Puts back the files that git has removed since `beganAt`, or has written as `to` has them, in whole or in part. */
export async function takeBack(
  git: Git,
  { from, to, beganAt }: { from: string; to: string; beganAt: number },
  scratchIndex: string,
): Promise<void> {
  const edits = await editsBetweenTrees(git, from, to);
  const different = await filesUnlike(git, edits, scratchIndex);
  const lstat = lstatIn(git.cwd);
  const isWritten = async ({ path, before, after }: Edit): Promise<boolean> => {
    const stats = lstat(path);
    if (stats === "denied") return false;
    if (!stats) return before !== null;
    if (stats.isDirectory()) return !after;
    if (!after || !isSince(Number(stats.ctimeMs), beganAt)) return false;
    if (stats.size === 0n || !different.has(path)) return true;
    const args = ["cat-file", "--filters", `--path=${fromBytePath(path)}`, after.oid];
    const { stdout: whole } = await git.outcome(args, { encoding: "latin1" });
    return (
      stats.isFile() && stats.size < whole.length && whole.startsWith(readFileSync(locate(git.cwd, path), "latin1"))
    );
  };
  const written: Edit[] = [];
  for (const edit of edits) if (await isWritten(edit)) written.push(edit);
  if (written.length > 0) await git.run(["read-tree", "-m", "-i", to, from]);
  // git makes a file's folders first.
  await revertFiles(git, [...written, ...edits.filter(({ path, before }) => !before && !lstat(path))]);
}

/** Removes the files that the edits add, and writes the others as the index has them. */
export async function revertFiles(git: Git, edits: Edit[]): Promise<void> {
  const lstat = lstatIn(git.cwd);
  const added = edits.flatMap(({ path, before }) => (before || lstat(path) === "denied" ? [] : path));
  removeFiles(git.cwd, added, (path) => {
    const stats = lstat(path);
    return typeof stats === "object" && !stats.isDirectory();
  });
  const old = edits.flatMap(({ path, before }) => (before ? path : []));
  const options = { input: nulSeparated(old), timeoutMs: LIMITS.checkout_ms };
  if (old.length > 0) await git.run(["checkout-index", "--force", "--index", "-z", "--stdin"], options);
}

/** The paths whose files are not as the edits would leave them. */
async function filesUnlike(git: Git, edits: Edit[], scratchIndex: string): Promise<Set<string>> {
  const scratch = git.with({ variables: { GIT_INDEX_FILE: scratchIndex } });
  const entries = edits.flatMap(({ path, after }) => (after ? `${after.mode} ${after.oid}\t${path}` : []));
  for (const file of [scratchIndex, `${scratchIndex}.lock`]) rmSync(file, { force: true });
  await scratch.run(["update-index", "-z", "--index-info"], { input: nulSeparated(entries) });
  await scratch.run(["update-index", "-q", "--refresh"], { timeoutMs: LIMITS.checkout_ms });
  const different = await scratch.fields(["diff-files", "-z", "--name-only"]);
  rmSync(scratchIndex, { force: true });
  return new Set(different);
}
