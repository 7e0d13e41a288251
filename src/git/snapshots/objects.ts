import { mkdirSync, mkdtempSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Version } from "../../contract/changes.js";
import { nulSeparated, toBytePath } from "../../os/byte-paths.js";
import type { Environment } from "../../os/environment.js";
import { makePrivateDirectory, removeTree } from "../../os/files.js";
import { Git } from "../shared/git.js";

export type ObjectFormat = "sha1" | "sha256";

export interface Blob {
  size: number;
  pieces: Iterable<Buffer>;
}

interface ObjectsOptions {
  /** Only its PATH is used. */
  env: Environment;
  format: ObjectFormat;
  /** Other folders of objects that it may read. */
  alternates: string[];
  signal?: AbortSignal | undefined;
}

/** Bytes stay as they are, and a file is binary only by its content, whatever a .gitattributes says. */
const ATTRIBUTES = "* -text -ident -filter -working-tree-encoding !diff\n";
/** Objects go into one pack a command. Writing a loose one would touch its twin in an alternate. */
const CONFIG = `[core]
  fsync = none
  bigFileThreshold = 50m
  protectNTFS = false
[pack]
  compression = 1
[fastimport]
  unpackLimit = 0
`;

/** Compressing more than this at once would delay the turn. */
const COMPRESSED_BYTES = 16 * 2 ** 20;

export function formatOf(versions: (Version | null)[]): ObjectFormat {
  return versions.some((version) => version?.oid.length === 64) ? "sha256" : "sha1";
}

/** A git directory of orcr's own. It reads no config of the user's or a project's, so git runs no other program in it. */
export class Objects {
  readonly git: Git;
  /** Its folder of objects, for another's `alternates`. */
  readonly store: string;
  readonly format: ObjectFormat;

  constructor(
    readonly folder: string,
    { env, format, alternates, signal }: ObjectsOptions,
  ) {
    this.store = join(folder, "objects");
    this.format = format;
    for (const name of ["objects/pack", "objects/info", "refs", "info"]) makePrivateDirectory(join(folder, name));
    const extension = format === "sha1" ? "" : "[extensions]\n  objectFormat = sha256\n";
    const version = `[core]\n  repositoryFormatVersion = ${extension ? 1 : 0}\n`;
    writeFileSync(join(folder, "HEAD"), "ref: refs/heads/main\n");
    writeFileSync(join(folder, "config"), version + extension + CONFIG);
    writeFileSync(join(folder, "info/attributes"), ATTRIBUTES);
    for (const alternate of alternates) this.borrowFrom(alternate);
    const variables = { GIT_DIR: folder, GIT_CONFIG_NOSYSTEM: "1", GIT_ATTR_NOSYSTEM: "1", GIT_LITERAL_PATHSPECS: "1" };
    this.git = new Git(folder, env.PATH === undefined ? {} : { PATH: env.PATH }, { variables, signal });
  }

  /** One that is deleted after use. */
  static temporary(parent: string, options: ObjectsOptions): Objects & Disposable {
    const folder = mkdtempSync(join(makePrivateDirectory(parent), "scratch-"));
    return Object.assign(new Objects(folder, options), { [Symbol.dispose]: () => removeTree(folder) });
  }

  borrowFrom(store: string): void {
    writeFileSync(join(this.store, "info/alternates"), `${quote(toBytePath(store))}\n`, { flag: "a" });
  }

  /** From now on it stores every blob itself. git would skip one that it finds in a pack of another's. */
  stopBorrowing(): void {
    writeFileSync(join(this.store, "info/alternates"), "");
  }

  /** git for the files in `workTree`, with that index file. */
  gitFor(workTree: string, index: string): Git {
    return this.git.with({ cwd: workTree, variables: { GIT_WORK_TREE: workTree, GIT_INDEX_FILE: index } });
  }

  /** A new, empty folder. */
  makeFolder(): string {
    return mkdtempSync(join(this.folder, "files-"));
  }

  /** Stores blobs of about so many bytes in all, and gives their ids. */
  async addBlobs(blobs: Iterable<Blob>, bytes: number): Promise<string[]> {
    function* commands(): Generator<string | Buffer> {
      for (const { size, pieces } of blobs) {
        yield `blob\nmark :1\ndata ${size}\n`;
        yield* pieces;
        yield "\nget-mark :1\n";
      }
    }
    const options = bytes > COMPRESSED_BYTES ? ["-c", "pack.compression=0"] : [];
    const ids = await this.git.run([...options, "fast-import", "--quiet", "--depth=0"], { input: commands() });
    return ids === "" ? [] : ids.split("\n");
  }

  /** Copies the blobs into a pack in another folder of objects. */
  async copyTo(store: string, versions: (Version | null)[]): Promise<void> {
    const input = versions.map((version) => (version ? `${version.oid}\n` : "")).join("");
    if (input === "") return;
    mkdirSync(join(store, "pack"), { recursive: true, mode: 0o700 });
    await this.git.run(["pack-objects", "--quiet", "--window=0", join(store, "pack/pack")], { input });
  }

  /** Writes the versions out as files named 0, 1 and so on, and gives their folder. */
  async writeOut(versions: Version[]): Promise<string> {
    const folder = this.makeFolder();
    const git = this.gitFor(folder, `${folder}.index`);
    const input = nulSeparated(versions.map(({ mode, oid }, at) => `${mode} ${oid}\t${at}`));
    await git.run(["update-index", "-z", "--index-info"], { input });
    await git.run(["checkout-index", "--all"]);
    return folder;
  }
}

/** A byte path in C's quotes, as git reads them. */
function quote(path: string): string {
  return `"${path.replace(/[^ !#-[\]-~]/g, (byte) => `\\${byte.charCodeAt(0).toString(8).padStart(3, "0")}`)}"`;
}
