import { existsSync, linkSync, renameSync, rmSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { makePrivateDirectory, readOwnFile, writePrivateFile } from "../os/files.js";
import type { LASTING_FILES } from "../os/home.js";
import type { Database } from "./database.js";

// Secrets stay out of SQLite, where deleted bytes linger. They are private files that change with a transaction or not
// at all. A rule only records the change as a row, and the file is replaced or removed after the commit. A secret
// can't be worked out again after a crash, so its new content is written ahead, to a file apart, just before the commit.

/** The folder that holds the vault's files. */
export interface Folder {
  path(name: string): string;
  read(name: string): string | null;
  /** Writes these files of one folder. They may share one file, which is safe since no file is ever changed in place. */
  write(names: string[], content: string): void;
  /** Does nothing if `from` is gone. */
  move(from: string, to: string): void;
  remove(name: string): void;
}

interface Change {
  id: number;
  name: string;
  removed: number;
}

export const WRITE_AHEAD = "write-ahead";
/** The files in these folders go when their loop or collector is no longer in use. */
export const OWNED_FOLDERS = ["loops", "collectors"] as const;

/** Names a file in one of the folders that are cleared up. A node's environment is named by its id alone. */
export function vaultFile(folder: (typeof OWNED_FOLDERS | typeof LASTING_FILES)[number], id: string): string {
  return `${folder}/${id}`;
}

export class Vault {
  /** Whether this process's last transaction left `finishChanges` something to do. */
  hasChanges = false;
  /** What the open transaction has written, by the id of the change. */
  private readonly unsaved = new Map<number, string>();
  /** The files that the open transaction has read. Only the holder of the write lock changes any. */
  private known: Map<string, string | null> | null = null;

  constructor(
    private readonly db: Database,
    private readonly folder: Folder,
  ) {}

  pathOf(name: string): string {
    return this.folder.path(name);
  }

  /** The newest content, also of a change that is not finished. Null if there is no such file. */
  read(name: string): string | null {
    const [change] = this.db.all<Change>("SELECT * FROM vault_changes WHERE name = ?", name);
    if (change?.removed) return null;
    const ahead = change && (this.unsaved.get(change.id) ?? this.folder.read(`${WRITE_AHEAD}/${change.id}`));
    return ahead ?? this.readFile(name);
  }

  write(name: string, content: string): void {
    this.unsaved.set(this.addChange(name, 0), content);
  }

  remove(name: string): void {
    this.addChange(name, 1);
  }

  /** Runs the body of a transaction, and then writes ahead the new contents of its files. */
  withWriteAhead<Result>(work: () => Result): Result {
    this.known = new Map();
    try {
      const result = work();
      const changes = this.changes();
      this.hasChanges = changes.length > 0;
      // The members of a team all have the same content.
      const namesByContent = new Map<string, string[]>();
      for (const { id, removed } of changes) {
        const content = this.unsaved.get(id);
        if (content === undefined || removed) continue;
        const names = namesByContent.get(content) ?? [];
        names.push(`${WRITE_AHEAD}/${id}`);
        namesByContent.set(content, names);
      }
      for (const [content, names] of namesByContent) this.folder.write(names, content);
      return result;
    } finally {
      this.unsaved.clear();
      this.known = null;
    }
  }

  /** Carries out the committed changes of any process, and deletes what failed transactions wrote ahead. */
  finishChanges(): void {
    this.hasChanges = false;
    // The write lock keeps a late removal from hitting a file that a newer transaction has written.
    this.db.write(() => {
      for (const { id, name, removed } of this.changes()) {
        if (removed) this.folder.remove(name);
        else this.folder.move(`${WRITE_AHEAD}/${id}`, name);
      }
      this.db.run("DELETE FROM vault_changes");
      this.folder.remove(WRITE_AHEAD);
    });
  }

  private readFile(name: string): string | null {
    const known = this.known?.get(name);
    if (known !== undefined) return known;
    const content = this.folder.read(name);
    this.known?.set(name, content);
    return content;
  }

  private changes(): Change[] {
    return this.db.all("SELECT * FROM vault_changes");
  }

  private addChange(name: string, removed: number): number {
    return this.db.run("REPLACE INTO vault_changes (name, removed) VALUES (?, ?)", name, removed);
  }
}

export function folderOnDisk(root: string): Folder {
  const path = (name: string): string => join(root, name);
  return {
    path,
    // Many are missing, and an exception for each would be slow.
    read: (name) => (statSync(path(name), { throwIfNoEntry: false }) ? readOwnFile(path(name)) : null),
    write(names, content) {
      const [first, ...others] = names.map(path) as [string, ...string[]];
      writePrivateFile(first, content);
      for (const other of others) {
        try {
          linkSync(first, other);
        } catch {
          // A failed transaction has left that name, or the file system has no links.
          writePrivateFile(other, content);
        }
      }
    },
    move(from, to) {
      if (!existsSync(path(from))) return;
      if (dirname(to) !== ".") makePrivateDirectory(dirname(path(to)));
      renameSync(path(from), path(to));
    },
    remove: (name) => rmSync(path(name), { recursive: true, force: true }),
  };
}
