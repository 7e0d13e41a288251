import { mkdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { dirname, join, relative, resolve } from "node:path";
import { toBytePath } from "../byte-paths.js";
import { isLink, projectFolders, realPathOf } from "../files.js";
import { sha256 } from "../hash.js";
import { ignoreErrors } from "../ignore-errors.js";

/** In a worktree or a submodule `.git` is a file that names the git directory, which may name a shared one. */
export function gitDirectoriesOf(dotGit: string): string[] {
  const own = pathIn(dotGit);
  const shared = own && pathIn(join(own, "commondir"));
  return [own, shared].filter((path) => path !== null).map(realPathOf);
}

function pathIn(file: string): string | null {
  const text = textOf(file, "utf8");
  return text === undefined ? null : resolve(dirname(file), text.replace("gitdir:", "").trim());
}

/** Adds a rule for this one file to its repository's info/exclude, or takes that rule out again. */
export function setExcluded(path: string, isExcluded: boolean): void {
  const root = projectFolders(dirname(path))[0] as string;
  const directory = gitDirectoriesOf(join(root, ".git")).at(-1) ?? join(root, ".git");
  const file = join(directory, "info/exclude");
  // An agent may have made the repository, and could lead this write to any file.
  if (textOf(join(directory, "HEAD"), "utf8") === undefined || [dirname(file), file].some(isLink)) return;
  const pattern = relative(root, path).replace(/[\\*?[\n\r]/g, "?");
  // Worktrees share the file, so the comment tells their rules apart.
  const comment = `# orcr's placeholder ${sha256(path).slice(0, 12)}`;
  const rule = toBytePath(`\n${comment}\n/${pattern}\n`);
  // As latin1, text in any encoding is written back unchanged.
  const before = textOf(file, "latin1");
  if ((before?.includes(rule) ?? false) === isExcluded) return;
  mkdirSync(dirname(file), { recursive: true });
  if (before === undefined) writeFileSync(file, rule, { encoding: "latin1", flag: "wx" });
  else writeFileSync(file, isExcluded ? before + rule : before.replace(rule, ""), "latin1");
}

function textOf(file: string, encoding: BufferEncoding): string | undefined {
  return ignoreErrors(() => (statSync(file).isFile() ? readFileSync(file, encoding) : undefined));
}
