import { existsSync, linkSync, rmSync, statSync } from "node:fs";
import { basename, join, relative, resolve } from "node:path";
import { type ChangedFile, type Edit, isSame, type Version } from "../../contract/changes.js";
import { LIMITS } from "../../contract/limits.js";
import { fromBytePath, isText, locate, toBytePath } from "../../os/byte-paths.js";
import { type Environment, userHome } from "../../os/environment.js";
import { isUnder, namesIn, realPathOf, withSlash } from "../../os/files.js";
import { ignoreErrors } from "../../os/ignore-errors.js";
import { isUnreadable, lstatIn, readFiles, type Seen, tooLarge, tooManyFiles, versionOf } from "./files.js";
import { flattenRules, isRulesFile, RULES_FILE, ruleFor } from "./ignore-rules.js";
import { gitIn, listInNew, listStale, listUntracked, type Part, requireFewFiles, writeRules } from "./listing.js";
import { type ObjectFormat, Objects } from "./objects.js";
import { findRepository, type Repository, stampOfIndex } from "./repository.js";
import { makeSeed, refreshSeed } from "./seed.js";

/** A folder's files at one moment. Most are in the seeds of its parts, and the rest in `files`. It is plain JSON. */
export interface Snapshot {
  root: string;
  /** Where its indexes, rules and objects are. */
  home: string;
  format: ObjectFormat;
  beganAt: number;
  /** Where `root` is within the repository around it, as a byte path: "" or "some/folder/". */
  prefix: string;
  /** Byte paths within `root` that are never read. */
  leftOut: string[];
  parts: Part[];
  files: [path: string, seen: Seen | null][];
}

interface Request extends Pick<Snapshot, "root" | "home"> {
  /** Absolute paths. */
  leftOut: string[];
  env: Environment;
  signal: AbortSignal;
  /** An earlier snapshot of the folder, whose work need not be done again. It may be deleted at any moment. */
  earlier: Snapshot | null;
}

/** An earlier snapshot's packs are not taken over once there are this many, or they are mostly old versions. */
const MOST_PACKS = 50;
const SPARE_BYTES = 16 * 2 ** 20;
/** With more stale files than this, it is quicker to have git check them than to copy them. */
const MANY_STALE = 200;

export async function takeSnapshot({ root, home, env, signal, earlier, ...request }: Request): Promise<Snapshot> {
  const leftOut = request.leftOut.flatMap((path) =>
    path.startsWith(withSlash(root)) ? toBytePath(relative(root, path)) : [],
  );
  const isLeftOut = matcherOf(leftOut);
  const beganAt = Date.now();
  const around = await findRepository(root, env, signal);
  const outermost = around?.ignoresFolder ? null : around;
  // A home directory may be a repository of a few dotfiles.
  if (!outermost || isUnder(realPathOf(userHome(env)), root)) requireFewFiles(root, isLeftOut);
  const format = outermost?.format ?? "sha1";
  const objects = new Objects(home, { env, format, alternates: [], signal });
  const usable = earlier?.format === format ? earlier : null;
  const parts: Part[] = [];
  const paths = new Set<string>();
  const queue = [""];
  for (const path of queue) {
    if (queue.length > LIMITS.snapshot_repositories) throw tooLarge("repositories", "snapshot_repositories");
    const folder = resolve(root, fromBytePath(path));
    const found = path === "" ? outermost : await findRepository(folder, env, signal);
    // A folder whose own .git is no repository would be taken for a part of the one around it.
    const repository = path === "" || found?.prefix === "" ? found : null;
    const place = { path, top: repository?.top ?? folder, prefix: repository?.prefix ?? "" };
    const part = await seedPart(objects, { ...place, index: join(home, `${parts.length}.index`) }, repository, usable);
    parts.push(part);
    const hidden = leftOut.flatMap((one) =>
      one.startsWith(path) ? ruleFor(part.prefix + one.slice(path.length)) : [],
    );
    const submodules = new Set(part.seed?.submodules);
    for (const listed of await listAtStart(objects, part, repository?.rules ?? "", hidden.join(""))) {
      const file = fromRoot(part, listed).replace(/\/$/, "");
      if (isLeftOut(file)) continue;
      const isRepository = listed.endsWith("/") || (submodules.has(listed) && existsSync(locate(root, `${file}/.git`)));
      if (!isRepository) paths.add(file);
      // git can't be sent to a folder whose name is no text.
      else if (!isText(file))
        for (const inner of await listInNew(objects, part, [withSlash(listed)])) paths.add(fromRoot(part, inner));
      else if (!queue.includes(`${file}/`)) queue.push(`${file}/`);
    }
    if (paths.size > LIMITS.snapshot_files) throw tooManyFiles();
  }
  const known = usable && ignoreErrors(() => inheritPacks(usable, objects)) ? new Map(usable.files) : undefined;
  objects.stopBorrowing();
  const files = [...(await readFiles(objects, root, [...paths], known))];
  return { root, home, format, beganAt, prefix: around?.prefix ?? "", leftOut, parts, files };
}

/** Where the blobs of a snapshot are. */
export function storesOf({ home, parts }: Snapshot): string[] {
  return [join(home, "objects"), ...parts.flatMap(({ store }) => store ?? [])];
}

/** How the files differ from the snapshot now, sorted by path. The new versions are stored in `objects`. */
export async function editsSince(objects: Objects, { root, leftOut, parts, files }: Snapshot): Promise<Edit[]> {
  const known = new Map(files);
  const before = new Map<string, Version | null>(files);
  for (const part of parts) {
    const inner = parts.filter(({ path }) => path !== part.path && path.startsWith(part.path));
    const isOwn = (listed: string): boolean => !inner.some(({ path }) => fromRoot(part, listed).startsWith(path));
    const [stale, untracked] = await Promise.all([listStale(objects, part), listUntracked(objects, part)]);
    const inNew = await listInNew(
      objects,
      part,
      untracked.filter((path) => path.endsWith("/") && isOwn(path)),
    );
    const added = [...untracked, ...inNew].filter((path) => !path.endsWith("/") && isOwn(path));
    for (const listed of [...stale.keys(), ...added]) {
      const path = fromRoot(part, listed);
      if (!before.has(path)) before.set(path, stale.get(listed) ?? null);
    }
  }
  const isLeftOut = matcherOf(leftOut);
  const paths = [...before.keys()].filter((path) => !isLeftOut(path)).sort();
  const after = await readFiles(objects, root, paths, known);
  return paths
    .map((path) => ({ path, before: versionOf(before.get(path)), after: versionOf(after.get(path)) }))
    .filter((edit) => !isSame(edit.before, edit.after) && !isUnreadable(edit.before) && !isUnreadable(edit.after));
}

/** Marks the added files that are older than the snapshot, unless the edits account for them. */
export function markMovedIn({ root, beganAt }: Snapshot, edits: Edit[], files: ChangedFile[]): Edit[] {
  const lstat = lstatIn(root);
  const held = new Set(edits.map(({ before }) => before?.oid));
  const renamed = new Set(files.flatMap(({ status, path }) => (status === "renamed" ? path : [])));
  return edits.map((edit) => {
    const { path, before, after } = edit;
    const stats = !before && !held.has(after?.oid) && !renamed.has(fromBytePath(path)) && lstat(path);
    // A disk that doesn't record a file's birth gives 0.
    const born = stats && stats !== "denied" ? Number(stats.birthtimeMs) : 0;
    return born > 0 && born < beganAt ? { ...edit, isMovedIn: true } : edit;
  });
}

/** Takes over the earlier snapshot's seed, if the repository's index has not been written since. */
async function seedPart(
  objects: Objects,
  place: Omit<Part, "seed" | "store">,
  repository: Repository | null,
  earlier: Snapshot | null,
): Promise<Part> {
  if (!repository) return { ...place, seed: null, store: null };
  const stamp = stampOfIndex(repository);
  const same = earlier?.parts.find(
    ({ path, top, seed }) => path === place.path && top === place.top && seed?.stamp === stamp,
  );
  const isTaken = same && (!same.seed?.hasIndex || ignoreErrors(() => linkSync(same.index, place.index) ?? true));
  const seed = isTaken ? same.seed : await makeSeed(objects, repository, place.index);
  if (!seed?.hasIndex) rmSync(place.index, { force: true });
  else if (isTaken) objects.borrowFrom(repository.store);
  return { ...place, seed, store: seed?.hasIndex ? repository.store : null };
}

/** Fixes the part's ignore rules as they are now, and lists what must be read, from its top. */
async function listAtStart(objects: Objects, part: Part, outerRules: string, hidden: string): Promise<string[]> {
  const { top, prefix, seed } = part;
  writeRules(part, outerRules + hidden);
  const [stale, found] = await Promise.all([
    listStale(objects, part),
    listUntracked(objects, part, { withRulesFiles: true }),
  ]);
  const above = prefix.split("/").map((_, depth, names) => [...names.slice(0, depth), RULES_FILE].join("/"));
  const tracked = new Set(seed?.rulesFiles);
  const untrackedRules = found.filter((path) => isRulesFile(path) && !tracked.has(path));
  writeRules(part, outerRules + flattenRules(top, [...above, ...tracked, ...untrackedRules]) + hidden);
  // Those were listed even if they ignore themselves.
  const untracked = untrackedRules.length > 0 ? await listUntracked(objects, part) : found;
  if (stale.size > MANY_STALE) await refreshSeed(gitIn(objects, part));
  const changed = stale.size > MANY_STALE ? await listStale(objects, part) : stale;
  return [...changed.keys(), ...untracked, ...(seed?.others ?? [])];
}

/** Links the earlier snapshot's packs into the new one. False if a fresh start is better, and throws if they are gone. */
function inheritPacks({ home, files }: Snapshot, objects: Objects): boolean {
  const folder = join(home, "objects/pack");
  const packs = namesIn(folder).map((name) => join(folder, name));
  const inUse = files.reduce((sum, [, seen]) => sum + (seen?.size ?? 0) + 200, 0);
  const bytes = packs.reduce((sum, pack) => sum + statSync(pack).size, 0);
  if (packs.length > 2 * MOST_PACKS || bytes > 2 * inUse + SPARE_BYTES) return false;
  for (const pack of packs) linkSync(pack, join(objects.store, "pack", basename(pack)));
  // A snapshot is moved aside before it is deleted, so if its folder is still there, the list was whole.
  return existsSync(folder);
}

function fromRoot({ path, prefix }: Part, listed: string): string {
  return path + listed.slice(prefix.length);
}

function matcherOf(leftOut: string[]): (path: string) => boolean {
  return (path) => leftOut.some((one) => isUnder(path, one));
}
