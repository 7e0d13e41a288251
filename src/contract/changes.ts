import { z } from "zod/v3";
import { lazyObject } from "./envelope.js";

export const changedFileSchema = lazyObject(() => ({
  path: z.string().describe("Relative to the agent's cwd."),
  status: z.enum(["added", "modified", "deleted", "renamed"]),
  old_path: z.string().nullable().describe("What a renamed file was called."),
  additions: z.number().int().nullable().describe("Lines. Null for a binary file."),
  deletions: z.number().int().nullable(),
}));
export type ChangedFile = z.infer<typeof changedFileSchema>;

export const changesSchema = lazyObject(() => ({
  files: z.array(changedFileSchema).describe("Sorted by path."),
  additions: z.number().int(),
  deletions: z.number().int(),
  shared: z.boolean().describe("Whether another agent that may write, and is no descendant, worked there meanwhile."),
}));
export type Changes = z.infer<typeof changesSchema>;

export function changesOf(files: ChangedFile[], shared: boolean): Changes {
  const sum = (lines: "additions" | "deletions"): number => files.reduce((all, file) => all + (file[lines] ?? 0), 0);
  return { files, additions: sum("additions"), deletions: sum("deletions"), shared };
}

/** A renamed file is there under both its names. */
export function pathsOf(files: ChangedFile[]): string[] {
  return files.flatMap(({ path, old_path }) => (old_path === null ? path : [old_path, path])).sort();
}

/** The first few of some paths, for a message. */
export function listPaths(paths: string[], most = 10): string {
  return paths.slice(0, most).join(", ") + (paths.length > most ? ` and ${paths.length - most} more` : "");
}

/** A file at one moment: its mode and the id of its bytes, as git writes them. */
export interface Version {
  mode: "100644" | "100755" | "120000";
  oid: string;
  /** Its permissions, which git's mode doesn't give. Unknown for a file that only git has read. */
  bits?: number;
}

/** One file's change, where null is no file. The path has one character a byte, since a name need not be UTF-8. */
export interface Edit {
  path: string;
  before: Version | null;
  after: Version | null;
  /** It was added by moving it from where no snapshot sees, such as an ignored name, so this may be its only copy. */
  isMovedIn?: true;
}

export function isSame(one: Version | null | undefined, other: Version | null | undefined): boolean {
  return one?.oid === other?.oid && one?.mode === other?.mode;
}

export function reversed(edits: Edit[]): Edit[] {
  return edits.map(({ path, before, after }) => ({ path, before: after, after: before }));
}
