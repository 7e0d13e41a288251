import { readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Version } from "../../contract/changes.js";
import { LIMITS } from "../../contract/limits.js";
import { fromBytePath, isText, locate, nulSeparated } from "../../os/byte-paths.js";
import { isDirectory, realPathOf } from "../../os/files.js";
import { ignoreErrors } from "../../os/ignore-errors.js";
import type { Git } from "../shared/git.js";
import { tooManyFiles } from "./files.js";
import { RULES_FILE, roughMatcherOf } from "./ignore-rules.js";
import type { Objects } from "./objects.js";
import type { Seed } from "./seed.js";

// Finds the files that may differ from a seed. git does the walking, with an index and rules that are orcr's copies.

/** The snapshot's folder itself, or a repository within it. */
export interface Part {
  /** From the snapshot's folder, as a byte path: "" or "some/folder/". */
  path: string;
  /** The top of its checkout, which is above it by `prefix`. */
  top: string;
  prefix: string;
  /** The file that is its seed's index, if that has one, and with ".rules" added, its ignore rules. */
  index: string;
  /** The repository's folder of objects, if its seed depends on that. */
  store: string | null;
  seed: Seed | null;
}

/** What the seed's index has for each file that is no longer as it says. Paths are from the part's top. */
export async function listStale(objects: Objects, part: Part): Promise<Map<string, Version>> {
  const fields = part.seed?.hasIndex ? await gitIn(objects, part).fields(["diff-files", "-z", ...within(part)]) : [];
  const stale = new Map<string, Version>();
  for (let at = 0; at < fields.length; at += 2) {
    const [mode = "", , oid = ""] = (fields[at] as string).slice(1).split(" ");
    stale.set(fields[at + 1] as string, { mode: mode as Version["mode"], oid });
  }
  return stale;
}

/** The files that neither the index nor the rules have. A repository within is listed as its folder and a slash. */
export function listUntracked(objects: Objects, part: Part, { withRulesFiles = false } = {}): Promise<string[]> {
  const found = withRulesFiles ? [`--exclude-per-directory=${RULES_FILE}`, `--exclude=!${RULES_FILE}`] : [];
  return gitIn(objects, part).fields([...untrackedBy(part), ...found, ...within(part)]);
}

/** The files in repositories that are no parts, such as those made after the snapshot, by the rules of the part that they are in. */
export async function listInNew(objects: Objects, part: Part, repositories: string[]): Promise<string[]> {
  if (repositories.length === 0) return [];
  // git looks into a folder that its index has a file in, even if that folder is a repository.
  const git = objects.gitFor(part.top, join(objects.makeFolder(), "index"));
  const oid = "1".repeat(objects.format === "sha1" ? 40 : 64);
  const input = nulSeparated(repositories.map((folder) => `100644 ${oid}\t${folder}.orcr-${oid}`));
  await git.run(["update-index", "-z", "--index-info"], { input });
  const where = repositories.every(isText) ? ["--", ...repositories.map(fromBytePath)] : within(part);
  const listed = await git.fields([...untrackedBy(part), ...where]);
  const found = listed.filter((path) => repositories.some((folder) => path.startsWith(folder)));
  const deeper = found.filter((path) => path.endsWith("/") && !repositories.includes(path));
  return deeper.length > 0 ? listInNew(objects, part, [...repositories, ...deeper]) : found;
}

export function writeRules(part: Part, rules: string): void {
  writeFileSync(`${part.index}.rules`, rules, "latin1");
}

/**
 * Refuses a folder that surely has too many files, without walking all of it, as git would. It doesn't count what
 * git may ignore, nor what is in a repository within.
 */
export function requireFewFiles(root: string, isLeftOut: (path: string) => boolean): void {
  const queue: [folder: string, mayIgnore: (name: string) => boolean][] = [["", () => false]];
  let files = 0;
  for (const [folder, above] of queue) {
    const entries =
      ignoreErrors(() => readdirSync(locate(root, folder), { withFileTypes: true, encoding: "latin1" })) ?? [];
    if (folder !== "" && entries.some(({ name }) => name === ".git")) continue;
    const here = entries.some(({ name }) => name === RULES_FILE) && roughMatcherOf(locate(root, folder + RULES_FILE));
    const mayIgnore = here ? (name: string): boolean => here(name) || above(name) : above;
    for (const entry of entries.filter(({ name }) => name !== ".git" && !mayIgnore(name))) {
      if (!entry.isDirectory()) files++;
      else if (!isLeftOut(folder + entry.name)) queue.push([`${folder}${entry.name}/`, mayIgnore]);
    }
    if (files > LIMITS.snapshot_files) throw tooManyFiles();
  }
}

/** A checkout that is gone, or has become a link, counts as empty. */
export function gitIn(objects: Objects, { top, index }: Part): Git {
  return objects.gitFor(isDirectory(top) && realPathOf(top) === top ? top : objects.makeFolder(), index);
}

function untrackedBy({ index }: Part): string[] {
  return ["ls-files", "-z", "--others", `--exclude-from=${index}.rules`];
}

function within({ prefix }: Part): string[] {
  return prefix === "" ? [] : ["--", fromBytePath(prefix)];
}
