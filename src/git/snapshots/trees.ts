import { createHash } from "node:crypto";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { deflateSync } from "node:zlib";
import type { Version } from "../../contract/changes.js";
import type { Objects } from "./objects.js";

// orcr writes tree objects itself. `git fast-import` takes time by the square of a folder's entries, and
// `git write-tree` would touch each twin that it finds in the user's repository.

export type TreeFile = [path: string, version: Version];

const FOLDER_MODE = "40000";

/** Stores the files as a tree, and gives its id. The paths are byte paths. */
export function writeTree(objects: Objects, files: TreeFile[]): string {
  // git sorts a folder as if its name ended in a slash, which is the order of the whole paths.
  const sorted = files.toSorted(([a], [b]) => (a < b ? -1 : 1));
  let next = 0;
  function writeFolder(folder: string): string {
    const entries: Buffer[] = [];
    for (let file = sorted[next]; file?.[0].startsWith(folder); file = sorted[next]) {
      const [name = "", inner] = file[0].slice(folder.length).split("/", 2);
      if (inner === undefined) next++;
      const { mode, oid } =
        inner === undefined ? file[1] : { mode: FOLDER_MODE, oid: writeFolder(`${folder}${name}/`) };
      entries.push(Buffer.from(`${mode} ${name}\0`, "latin1"), Buffer.from(oid, "hex"));
    }
    return writeLoose(objects, Buffer.concat(entries));
  }
  return writeFolder("");
}

function writeLoose({ store, format }: Objects, tree: Buffer): string {
  const object = Buffer.concat([Buffer.from(`tree ${tree.length}\0`), tree]);
  const oid = createHash(format).update(object).digest("hex");
  const folder = join(store, oid.slice(0, 2));
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, oid.slice(2)), deflateSync(object, { level: 0 }));
  return oid;
}
