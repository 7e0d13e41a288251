import type { Edit, Version } from "../../contract/changes.js";
import { OrcrError } from "../../contract/errors.js";
import { fieldsOf, type Git, outputOf } from "../shared/git.js";

// Makes and compares commits in the user's repository, with no checkout involved.

const NOBODY = ["-c", "user.name=orcr", "-c", "user.email=orcr@localhost"];

export function refOf(branch: string): string {
  return branch === "HEAD" ? branch : `refs/heads/${branch}`;
}

export async function isAncestor(git: Git, commit: string, of: string): Promise<boolean> {
  return (await git.attempt(["merge-base", "--is-ancestor", commit, of])) !== null;
}

export function treeOf(git: Git, commit: string): Promise<string> {
  return git.run(["rev-parse", "--verify", `${commit}^{tree}`]);
}

/** A copy that can commit also where git knows no user, as in CI. */
export async function withIdentity(git: Git): Promise<Git> {
  const known = await Promise.all(["AUTHOR", "COMMITTER"].map((role) => git.attempt(["var", `GIT_${role}_IDENT`])));
  return known.includes(null) ? git.with({ options: NOBODY }) : git;
}

/** With `maySign` it signs the commit if the user's config says to, which runs their signing program. */
export async function makeCommit(
  git: Git,
  tree: string,
  parents: string[],
  message: string,
  maySign: boolean,
): Promise<string> {
  const signs = maySign && (await git.attempt(["config", "--type=bool", "commit.gpgSign"])) === "true";
  const args = [
    "commit-tree",
    signs ? "--gpg-sign" : "--no-gpg-sign",
    ...parents.flatMap((parent) => ["-p", parent]),
    tree,
  ];
  return (await withIdentity(git)).run(args, { input: `${message.trim()}\n` });
}

/** Unless the merge is clean, `conflicts` has byte paths, and the tree has conflict markers. */
export async function mergeCommits(
  git: Git,
  ours: string,
  theirs: string,
): Promise<{ tree: string; conflicts: string[] | null }> {
  const args = ["merge-tree", "--write-tree", "-z", "--name-only", "--no-messages", ours, theirs];
  const result = await git.outcome(args, { encoding: "latin1" });
  const [tree, ...conflicts] = fieldsOf(result.stdout);
  if (result.exitCode === 1 && tree) return { tree, conflicts };
  if (result.stderr.startsWith("usage:"))
    throw new OrcrError("integration_missing", "Landing needs git 2.38 or later.", { hint: "Install a newer git." });
  return { tree: fieldsOf(outputOf(args, result))[0] as string, conflicts: null };
}

export async function editsBetweenTrees(git: Git, from: string, to: string): Promise<Edit[]> {
  const fields = await git.fields(["diff-tree", "-r", "-z", "--no-renames", "--ignore-submodules=none", from, to]);
  const version = (mode = "", oid = ""): Version | null =>
    Number(mode) ? { mode: mode as Version["mode"], oid } : null;
  return Array.from({ length: fields.length / 2 }, (_, at) => {
    const [oldMode, newMode, oldId, newId] = (fields[2 * at] as string).slice(1).split(" ");
    return { path: fields[2 * at + 1] as string, before: version(oldMode, oldId), after: version(newMode, newId) };
  });
}
