import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import type { Owner } from "../../core/turns/worktree.js";
import type { Git } from "../../git/shared/git.js";
import { lstatIn } from "../../git/snapshots/files.js";
import { fromBytePath, locate, toBytePath } from "../../os/byte-paths.js";
import { isDirectory, isLink } from "../../os/files.js";
import { gitDirectoryOf } from "./git.js";
import { type Provided, providedTo, untouchedAmong } from "./provided.js";

// Tells an agent's work in a worktree from what orcr has put there. Paths are byte paths from the worktree's top.

/** A file that differs from its commit, or is in none. */
export interface LooseFile {
  path: string;
  /** The two letters of `git status --short`. */
  state: string;
  inSubmodule: boolean;
}

interface Work {
  /** What a commit would take. */
  uncommitted: LooseFile[];
  /** Copies that the agent has added to the index, which a commit must not take. */
  stagedCopies: LooseFile[];
  /** Work that no commit of this repository can hold: it is in a submodule, or in a repository within. */
  unlandable: string[];
  /** Files that git ignores, or was told to skip. */
  unwatched: string[];
}

const IGNORED = "!!";
/** Entries of the index, by tag and mode. `S` is skip-worktree, and lower case is assume-unchanged. */
const SKIPPED = /^[Sa-z] /;
const SUBMODULE = /^. 160000 /;

export async function findUnsavedWork(owner: Owner, git: Git): Promise<Work> {
  const { path: root, landed } = owner.worktree;
  const provided = providedTo(owner);
  const [copied, made] = [new Map(provided.copied), new Map(provided.made)];
  const heads = await submoduleHeads(owner, git, provided);
  const all = await listLooseFiles(owner, git);
  // Until a landing, an edit to an ignored file that the setup made may be all of the agent's work.
  const isSpare = ({ path, state }: LooseFile): boolean => state === IGNORED && made.has(path) && landed !== null;
  const candidates = all.filter(
    (file) => !(heads.get(file.path) === "same" && file.state[0] === " ") && !isSpare(file),
  );
  const untouched = new Set(untouchedAmong(owner, candidates));
  const loose = candidates.filter((file) => !untouched.has(file));
  // A copy is never committed, also where the worktree's own rules don't ignore it.
  const isMerging = existsSync(join(gitDirectoryOf(owner), "MERGE_HEAD"));
  const isStagedCopy = (file: LooseFile): boolean =>
    copied.has(file.path) && file.state.includes("A") && (untouched.has(file) || !isMerging);
  const isUnwatched = (file: LooseFile): boolean =>
    file.state === IGNORED || (file.state === "??" && copied.has(file.path)) || isStagedCopy(file);
  const isApart = ({ path, inSubmodule }: LooseFile): boolean => inSubmodule || path.endsWith("/");
  const watched = loose.filter((file) => !isUnwatched(file));

  const lstat = lstatIn(root);
  const entries = await git.fields(["ls-files", "--stage", "-v", "-z"]);
  const present = (kind: RegExp): string[] =>
    entries.flatMap((entry) => (kind.test(entry) ? entry.slice(entry.indexOf("\t") + 1) : [])).filter(lstat);
  const strange = present(SUBMODULE).filter((path) => !heads.has(path) && readdirSync(locate(root, path)).length > 0);
  const committed = [...heads].flatMap(([path, head]) => (head === "new" ? path : []));
  for (const path of strange) if (await hasOwnCommits(git, join(root, fromBytePath(path)))) committed.push(path);
  return {
    // A submodule that orcr left alone keeps the commit that the index has for it.
    uncommitted: watched
      .filter((file) => !isApart(file))
      .map((file) => (heads.get(file.path) === "same" ? { ...file, state: `${file.state[0]} ` } : file)),
    stagedCopies: all.filter(isStagedCopy),
    unlandable: [...watched.filter(isApart).map(({ path }) => path), ...committed],
    unwatched: [...loose.filter(isUnwatched).map(({ path }) => path), ...present(SKIPPED), ...strange],
  };
}

/** Also those in the submodules that orcr has checked out. */
export async function listLooseFiles(owner: Owner, git: Git): Promise<LooseFile[]> {
  const options = [
    "--porcelain",
    "-z",
    "--untracked-files=all",
    "--ignored",
    "--no-renames",
    "--ignore-submodules=dirty",
  ];
  const files: LooseFile[][] = [];
  for (const { prefix, git: within } of [{ prefix: "", git }, ...submodulesIn(owner, git, providedTo(owner))]) {
    const lines = await within.fields(["status", ...options]);
    files.push(
      lines.map((line) => ({ path: prefix + line.slice(3), state: line.slice(0, 2), inSubmodule: prefix !== "" })),
    );
  }
  return files.flat();
}

/** Whether each submodule is at the commit that it was given, has moved to a known one, or has commits of its own. */
async function submoduleHeads(
  owner: Owner,
  git: Git,
  provided: Provided,
): Promise<Map<string, "same" | "moved" | "new">> {
  const heads = new Map<string, "same" | "moved" | "new">();
  for (const { prefix, commit, git: within } of submodulesIn(owner, git, provided)) {
    const tips = ["--ignore-missing", "HEAD", "--branches", "refs/stash"];
    const own = await within.run(["rev-list", "-1", ...tips, "--not", "--remotes", commit, "--"]);
    heads.set(
      prefix.slice(0, -1),
      own ? "new" : (await within.run(["rev-parse", "HEAD"])) === commit ? "same" : "moved",
    );
  }
  return heads;
}

/** For a repository that the agent has put there. Its config can't make this command run a program. */
async function hasOwnCommits(git: Git, folder: string): Promise<boolean> {
  const variables = { GIT_DIR: join(folder, ".git"), GIT_WORK_TREE: undefined, GIT_ALLOW_PROTOCOL: "" };
  return Boolean(await git.with({ variables }).attempt(["rev-list", "-1", "HEAD", "--not", "--remotes", "--"]));
}

/** git is told where each one's repository is, since the agent may have rewritten its `.git` file. */
function submodulesIn(
  { worktree }: Owner,
  git: Git,
  { submodules }: Provided,
): { prefix: string; commit: string; git: Git }[] {
  return submodules.flatMap(({ path, gitDirectory, commit }) => {
    const folder = join(worktree.path, path);
    if (!isDirectory(folder) || isLink(folder)) return [];
    const variables = { GIT_DIR: gitDirectory, GIT_WORK_TREE: folder };
    return { prefix: `${toBytePath(path)}/`, commit, git: git.with({ cwd: folder, variables }) };
  });
}
