import { rmSync, statSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import type { Edit } from "../../contract/changes.js";
import { nulSeparated } from "../../os/byte-paths.js";
import type { Git } from "../shared/git.js";
import { lookerIn } from "../snapshots/files.js";
import { obstructed, removeFile } from "../snapshots/restore.js";
import { editsBetweenTrees, refOf } from "./commits.js";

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
/** git takes its locks within this long of being started. A later one is another's. */
const LOCKING_MS = 2000;

/** The byte paths at which the edits would overwrite something of the user's: an uncommitted change, or any other file. */
export async function usersFilesAt(git: Git, edits: Edit[]): Promise<string[]> {
  const options = ["--porcelain", "-z", "--untracked-files=no", "--no-renames", "--ignore-submodules=all"];
  const dirty = new Set((await git.fields(["status", ...options])).map((line) => line.slice(3)));
  return [
    ...new Set([...edits.map(({ path }) => path).filter((path) => dirty.has(path)), ...obstructed(git.cwd, edits)]),
  ].sort();
}

/** A git that was killed leaves its lock files. One that goes by itself within a second was another's. */
export async function removeLocksOf(git: Git, branch: string, beganAt: number): Promise<void> {
  const names = ["index", "HEAD", "ORIG_HEAD", refOf(branch)].flatMap((name) => ["--git-path", `${name}.lock`]);
  const files = (await git.run(["rev-parse", "--path-format=absolute", ...names])).split("\n");
  const isOurs = (file: string): boolean => {
    const stats = statSync(file, { throwIfNoEntry: false });
    const made = stats && (stats.birthtimeMs || stats.mtimeMs);
    return made !== undefined && made >= beganAt - 10 && made <= beganAt + LOCKING_MS;
  };
  if (files.some(isOurs)) await sleep(1000);
  for (const file of files.filter(isOurs)) rmSync(file, { force: true });
}

/** Puts back the files that are as `to` has them, or that git had removed or only begun to write. */
export async function takeBack(git: Git, from: string, to: string, scratchIndex: string): Promise<void> {
  const edits = await editsBetweenTrees(git, from, to);
  const scratch = git.with({ variables: { GIT_INDEX_FILE: scratchIndex } });
  const entries = edits.flatMap(({ path, after }) => (after ? `${after.mode} ${after.oid}\t${path}` : []));
  for (const file of [scratchIndex, `${scratchIndex}.lock`]) rmSync(file, { force: true });
  await scratch.run(["update-index", "-z", "--index-info"], { input: nulSeparated(entries) });
  await scratch.run(["update-index", "-q", "--refresh"]);
  const different = new Set(await scratch.fields(["diff-files", "-z", "--name-only"]));
  rmSync(scratchIndex, { force: true });
  const look = lookerIn(git.cwd);
  const written = edits.filter(({ path, after }) => {
    const stats = look(path);
    if (stats === "denied" || stats?.isDirectory()) return stats !== "denied" && !after;
    return !stats || stats.size === 0n || (after !== null && !different.has(path));
  });
  for (const { path, before } of written) if (!before) removeFile(git.cwd, path, look(path) !== undefined);
  const old = written.flatMap(({ path, before }) => (before ? path : []));
  if (written.length > 0) await git.run(["read-tree", "-m", "-i", to, from]);
  if (old.length > 0)
    await git.run(["checkout-index", "--force", "--index", "-z", "--stdin"], { input: nulSeparated(old) });
}
