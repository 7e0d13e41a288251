import {
  type BigIntStats,
  closeSync,
  constants,
  fstatSync,
  lstatSync,
  openSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  readSync,
} from "node:fs";
import { basename } from "node:path";
import type { Version } from "../../contract/changes.js";
import { OrcrError, systemCode } from "../../contract/errors.js";
import { LIMITS } from "../../contract/limits.js";
import { fromBytePath, locate, parentOf, pin } from "../../os/byte-paths.js";
import { foldCase } from "../../os/files.js";
import { ignoreErrors } from "../../os/ignore-errors.js";
import type { Blob, Objects } from "./objects.js";

/** A file as it was read. While its `stamp` stays the same, it needn't be read again. */
export interface Seen extends Version {
  size: number;
  stamp: string | null;
}

/** By byte path. Null is a place with no file. */
export type Files = Map<string, Seen | null>;

/** Stands for a file that this user may not read. */
const UNREADABLE: Seen = { mode: "100644", oid: "", size: 0, stamp: null };
const PIECE_BYTES = 2 ** 24;

export function isUnreadable(version: Version | null | undefined): boolean {
  return version?.oid === UNREADABLE.oid;
}

export function versionOf(seen: Version | null | undefined): Version | null {
  return seen ? { mode: seen.mode, oid: seen.oid, bits: seen.bits } : null;
}

export function tooLarge(what: string, limit: keyof typeof LIMITS): OrcrError {
  return new OrcrError("limit_exceeded", `The folder has over ${LIMITS[limit]} ${what}.`, {
    hint: "Give the agent a smaller --cwd, or list what doesn't matter in a .gitignore.",
    details: { limit },
  });
}

export function tooManyFiles(): OrcrError {
  return tooLarge("files that git doesn't hold as they are", "snapshot_files");
}

/** Stores the files at these paths byte for byte. Those that `known` has with the same stamp are not read. */
export async function readFiles(objects: Objects, root: string, paths: string[], known?: Files): Promise<Files> {
  if (paths.length > LIMITS.snapshot_files) throw tooManyFiles();
  const lstat = lstatIn(root);
  const aliases = aliasesAmong(root, paths);
  const files: Files = new Map();
  const due: string[] = [];
  let [bytes, dueBytes] = [0, 0];
  for (const path of paths) {
    const stats = aliases.has(path) ? undefined : lstat(path);
    const earlier = known?.get(path);
    const isFile = stats !== "denied" && stats && (stats.isFile() || stats.isSymbolicLink());
    files.set(path, isFile ? (earlier ?? null) : stats === "denied" ? UNREADABLE : null);
    if (!isFile) continue;
    bytes += Number(stats.size);
    if (bytes > LIMITS.snapshot_bytes) throw tooLarge("bytes that git doesn't hold as they are", "snapshot_bytes");
    if (earlier?.stamp === stampOf(stats)) continue;
    due.push(path);
    dueBytes += Number(stats.size);
  }
  const read: Seen[] = [];
  function* blobs(): Generator<Blob> {
    for (const path of due) {
      using blob = openBlob(root, path);
      files.set(path, blob.seen);
      if (!blob.pieces) continue;
      read.push(blob.seen);
      yield { size: blob.seen.size, pieces: blob.pieces };
    }
  }
  const oids = due.length === 0 ? [] : await objects.addBlobs(blobs(), dueBytes);
  for (const [at, seen] of read.entries()) seen.oid = oids[at] as string;
  return files;
}

/** A disk that ignores case still finds a renamed file by its old name. These paths are not how their files are spelled. */
export function aliasesAmong(root: string, paths: string[]): Set<string> {
  const folded = paths.map((path) => foldCase(fromBytePath(path)));
  const counts = new Map<string | undefined, number>();
  for (const path of folded) counts.set(path, (counts.get(path) ?? 0) + 1);
  const listings = new Map<string, Set<string> | undefined>();
  const isSpelled = (path: string): boolean => {
    const folder = parentOf(path);
    if (!listings.has(folder))
      listings.set(
        folder,
        ignoreErrors(() => new Set(readdirSync(locate(root, folder), "latin1"))),
      );
    return path === "" || ((listings.get(folder)?.has(basename(path)) ?? true) && isSpelled(folder));
  };
  return new Set(paths.filter((path, at) => counts.get(folded[at]) !== 1 && !isSpelled(path)));
}

/** Gives what is at a path. Nothing is, if a link or a file stands in place of one of its folders. */
export function lstatIn(root: string): (path: string) => BigIntStats | "denied" | undefined {
  const folders = new Map<string, ReturnType<typeof lstat>>();
  function lstat(path: string): BigIntStats | "denied" | undefined {
    const parent = parentOf(path);
    if (path !== "" && !folders.has(parent)) folders.set(parent, lstat(parent));
    const folder = folders.get(parent);
    if (path !== "" && (folder === "denied" || !folder?.isDirectory())) return folder === "denied" ? folder : undefined;
    try {
      return lstatSync(locate(root, path), { bigint: true, throwIfNoEntry: false });
    } catch {
      return "denied";
    }
  }
  return lstat;
}

export function stampOf({ ino, mode, size, mtimeNs, ctimeNs }: BigIntStats): string {
  return `${ino} ${mode} ${size} ${mtimeNs} ${ctimeNs}`;
}

type OpenBlob = ({ seen: Seen; pieces: Blob["pieces"] } | { seen: Seen | null; pieces: null }) & Disposable;

function openBlob(root: string, path: string): OpenBlob {
  let fd: number | undefined;
  const closing = { [Symbol.dispose]: () => fd !== undefined && closeSync(fd) };
  try {
    using place = pin(root, path);
    const link = lstatSync(place.file, { bigint: true });
    if (link.isSymbolicLink()) {
      const target = readlinkSync(place.file, "buffer");
      return { seen: seenFrom(link, target.length), pieces: [target], ...closing };
    }
    fd = openSync(place.file, constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK);
    const stats = fstatSync(fd, { bigint: true });
    if (!stats.isFile()) return { seen: null, pieces: null, ...closing };
    const whole = stats.size <= PIECE_BYTES ? readFileSync(fd) : null;
    const seen = seenFrom(stats, whole?.length ?? Number(stats.size));
    return { seen, pieces: whole ? [whole] : piecesOf(fd, seen.size, path), ...closing };
  } catch (thrown) {
    const code = systemCode(thrown) ?? "ELOOP";
    if (code === "ENOENT" || code === "ENOTDIR") return { seen: null, pieces: null, ...closing };
    if (["EACCES", "EPERM", "ELOOP"].includes(code)) return { seen: UNREADABLE, pieces: null, ...closing };
    closing[Symbol.dispose]();
    throw thrown;
  }
}

function* piecesOf(fd: number, size: number, path: string): Generator<Buffer> {
  for (let left = size; left > 0; ) {
    const piece = Buffer.allocUnsafe(Math.min(left, PIECE_BYTES));
    const length = readSync(fd, piece);
    if (length === 0) throw new Error(`${fromBytePath(path)} shrank while it was read.`);
    left -= length;
    yield piece.subarray(0, length);
  }
}

function seenFrom(stats: BigIntStats, size: number): Seen {
  // A file that has only just changed could change again within the same tick of the file system's clock.
  const tickMs = stats.ctimeNs % 1_000_000_000n === 0n ? 2000 : 20;
  const stamp = Date.now() - Number(stats.ctimeMs) > tickMs ? stampOf(stats) : null;
  const mode = stats.isSymbolicLink() ? "120000" : stats.mode & 0o100n ? "100755" : "100644";
  return { mode, oid: "", size, stamp, bits: Number(stats.mode & 0o777n) };
}
