import type { Git } from "../../git/shared/git.js";
import { fromBytePath, nulSeparated } from "../../os/byte-paths.js";

// A repository with git-crypt or LFS has usable files only through their filters.

const NEEDED = [
  { pattern: /^git-crypt(-|$)/, without: "encrypted", remedy: "Run `git-crypt unlock` in the main checkout." },
  { pattern: /^lfs$/, without: "pointers", remedy: "Run `git lfs install` and `git lfs pull` in the checkout." },
];

/** The filter of each of these byte paths that has one. */
export async function filtersOf(git: Git, paths: string[]): Promise<Map<string, string>> {
  const fields = await git.fields(["check-attr", "-z", "--stdin", "filter"], { input: nulSeparated(paths) });
  const named = paths.map((path, at): [string, string] => [path, fromBytePath(fields[3 * at + 2] ?? "")]);
  return new Map(named.filter(([, filter]) => filter !== "unspecified"));
}

/** Those of git-crypt and LFS among the names that git has no setting for. It would skip them without a word. */
export async function lackingFilters(
  git: Git,
  names: string[],
): Promise<{ name: string; without: string; remedy: string }[]> {
  const settings = (await git.attempt(["config", "--name-only", "--get-regexp", "^filter\\."])) ?? "";
  const lacking = names.filter((name) => !settings.includes(`filter.${name}.`));
  return lacking.flatMap((name) => NEEDED.filter(({ pattern }) => pattern.test(name)).map((one) => ({ name, ...one })));
}

/** A warning for each filter that the top .gitattributes of this commit names, and git lacks. */
export async function filterWarnings(git: Git, commit: string): Promise<string[]> {
  const attributes = (await git.attempt(["cat-file", "blob", `${commit}:.gitattributes`])) ?? "";
  const names = [...attributes.matchAll(/^[^#\n]*\sfilter=(\S+)/gm)].map(([, name = ""]) => name);
  const lacking = names.length > 0 ? await lackingFilters(git, [...new Set(names)]) : [];
  return lacking.map(
    ({ name, without, remedy }) =>
      `git has no filter ${name}, so those files are ${without} in the worktree. ${remedy}`,
  );
}

/** What to do about a git command that failed with this message, if one of those filters is the cause. */
export function remedyFor(message: string): string | null {
  const missing = /(git-(?:lfs|crypt))\W*:? (?:command )?not found/.exec(message)?.[1];
  if (missing) return `The repository needs ${missing}. Install it, or put it on the PATH.`;
  if (/smudge filter lfs failed/.test(message)) return "Download its LFS files with `git lfs fetch` in the checkout.";
  return /git-crypt: Error|filter .?git-crypt/.test(message) ? "Run `git-crypt unlock` in the main checkout." : null;
}
