import {
  type BigIntStats,
  closeSync,
  constants,
  fstatSync,
  openSync,
  readFileSync,
  rmSync,
  utimesSync,
  writeFileSync,
} from "node:fs";
import { dirname, join } from "node:path";
import { LIMITS } from "../../contract/limits.js";
import { fromBytePath, nulSeparated } from "../../os/byte-paths.js";
import { namesIn } from "../../os/files.js";
import type { Git } from "../shared/git.js";
import { lstatIn, stampOf, tooLarge } from "./files.js";
import { isRulesFile } from "./ignore-rules.js";
import type { Objects } from "./objects.js";
import { type Repository, stampOfIndex } from "./repository.js";

// A repository already holds most of its files. A copy of its index says which, so a snapshot need not read those.

/** What a repository's index says. Its paths are from the repository's top. */
export interface Seed {
  /** The stamp of the index that it was made from. */
  stamp: string;
  /** Whether there is a copy of the index, which has only files whose bytes git holds exactly. */
  hasIndex: boolean;
  /** The other tracked paths, which must be read. */
  others: string[];
  rulesFiles: string[];
  submodules: string[];
}

interface Entry extends Record<"mode" | "oid" | "size", string | undefined> {
  path: string;
  isSkipped: boolean;
  /** Whether it is a merged file whose changes git looks for. */
  isPlain: boolean;
}

/** Up to these sizes, copying all files is quicker than checking the index, and survives the loss of the repository. */
const SMALL = { files: 500, bytes: 4 * 2 ** 20 };
const ENTRY =
  /(\S) (\d+) (\w+) (\d)\t([^\0]*)\0(?: {2}ctime.*\n {2}mtime.*\n {2}dev.*\n {2}uid.*\n {2}size: (\d+).*\n?)?/g;
const SUBMODULE = "160000";
const CONVERTED = ":(exclude,attr:!filter !ident !working-tree-encoding)";
/** Marks a sparse index, near its end. */
const SPARSE = "sdir\0\0\0\0";

/** Makes the seed, and perhaps the index file `copy`. */
export async function makeSeed(objects: Objects, repository: Repository, copy: string): Promise<Seed> {
  const { top, prefix } = repository;
  if (stampOfIndex(repository) === "")
    return { stamp: "", hasIndex: false, others: [], rulesFiles: [], submodules: [] };
  const { stamp, isSparse } = copyIndex(repository.index, copy, objects.folder);
  // Only git in the repository itself can be sure to read an index of another format, or a sparse one.
  const own = repository.git.with({ variables: { GIT_INDEX_FILE: copy } });
  // Expanding a sparse index would write trees into the repository.
  const list = isSparse ? ["-c", "sparse.expectFilesOutsideOfPatterns=true", "ls-files", "--sparse"] : ["ls-files"];
  const within = prefix === "" ? [] : [`:(literal)${fromBytePath(prefix)}`];
  const listing = await own.run([...list, "--stage", "-v", "--debug", "-z", "--", ...within], { encoding: "latin1" });
  const entries = Array.from(listing.matchAll(ENTRY), entryOf);
  const submodules = entries.filter(({ mode }) => mode === SUBMODULE).map(({ path }) => path);
  const seed = { stamp, submodules, rulesFiles: entries.map(({ path }) => path).filter(isRulesFile) };
  const lstat = lstatIn(top);
  const toRead = (some: Entry[]): string[] =>
    some.flatMap(({ path, isSkipped }) => (isSkipped && (path.endsWith("/") || !lstat(path)) ? [] : path));
  const isSmall =
    entries.length <= SMALL.files && entries.reduce((sum, { size }) => sum + Number(size), 0) <= SMALL.bytes;
  if (isSmall || repository.format !== objects.format) return { ...seed, hasIndex: false, others: toRead(entries) };

  objects.borrowFrom(repository.store);
  const git = objects.gitFor(top, copy);
  if (isSparse) {
    // A new index has no stats, so git will compare each file's bytes.
    rmSync(copy);
    const plain = entries.flatMap(({ isPlain, mode, oid, path }) => (isPlain ? `${mode} ${oid}\t${path}` : []));
    await git.run(["update-index", "-z", "--index-info"], { input: nulSeparated(plain) });
    return { ...seed, hasIndex: plain.length > 0, others: toRead(entries.filter(({ isPlain }) => !isPlain)) };
  }
  const input = entries.map(({ oid }) => `${oid}\n`).join("");
  const [sizes, converted] = await Promise.all([
    git.run(["cat-file", "--buffer", "--batch-check=%(objectsize)"], { input }).then((lines) => lines.split("\n")),
    own.fields(["ls-files", "-z", "--", CONVERTED]).then((paths) => new Set(paths)),
  ]);
  // Line ends change a file's size on its way into git. The other conversions need not.
  const inexact = entries.filter(
    ({ path, size, isPlain }, at) => !isPlain || size !== sizes[at] || converted.has(path),
  );
  const plain = ["--no-split-index", "--no-untracked-cache", "--no-fsmonitor"];
  const removals = nulSeparated(inexact.map(({ path }) => path));
  await git.run(["update-index", ...plain, "--force-remove", "-z", "--stdin"], { input: removals });
  return { ...seed, hasIndex: true, others: toRead(inexact) };
}

/** It runs for each tracked file, so it is kept plain. */
function entryOf(match: RegExpMatchArray): Entry {
  const tag = match[1];
  const mode = match[2];
  return {
    path: match[5] as string,
    mode,
    oid: match[3],
    size: match[6],
    isSkipped: tag === "S" || tag === "s",
    isPlain: tag === "H" && mode !== SUBMODULE && match[4] === "0",
  };
}

/** Keeps the index's time, by which git knows which entries it can't trust by their stat alone. */
function copyIndex(index: string, copy: string, gitDirectory: string): { stamp: string; isSparse: boolean } {
  const { stats, bytes } = readIndex(index);
  writeFileSync(copy, bytes);
  const seconds = Number(stats.mtimeMs / 1000n);
  utimesSync(copy, seconds, seconds);
  // A split index names its other half by that one's id.
  for (const name of namesIn(dirname(index))) {
    const id = /^sharedindex\.([0-9a-f]{40,64})$/.exec(name)?.[1];
    if (id && bytes.includes(id, 0, "hex"))
      writeFileSync(join(gitDirectory, name), readIndex(join(dirname(index), name)).bytes);
  }
  return { stamp: stampOf(stats), isSparse: bytes.subarray(-100).includes(SPARSE) };
}

/** An agent may have made the repository, and put a pipe in the index's place. */
function readIndex(file: string): { stats: BigIntStats; bytes: Buffer } {
  const fd = openSync(file, constants.O_RDONLY | constants.O_NONBLOCK);
  try {
    const stats = fstatSync(fd, { bigint: true });
    if (!stats.isFile()) throw new Error(`${file} is no file.`);
    const bytes = readFileSync(fd);
    if (bytes.length >= 12 && bytes.readUInt32BE(8) > LIMITS.snapshot_tracked_files)
      throw tooLarge("tracked files", "snapshot_tracked_files");
    return { stats, bytes };
  } finally {
    closeSync(fd);
  }
}

/** Has git note the stat of the files that only seemed changed, as all do in a copied checkout. It compares their bytes. */
export async function refreshSeed(git: Git): Promise<void> {
  await git.run(["update-index", "-q", "--unmerged", "--refresh"]);
}
