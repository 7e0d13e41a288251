import { appendFileSync, existsSync, readFileSync, statSync } from "node:fs";
import type { z } from "zod/v3";
import type { Settings } from "../../config/settings.js";
import { OrcrError } from "../../contract/errors.js";
import { LIMITS } from "../../contract/limits.js";
import { readOwnFile, writePrivateFile } from "../../os/files.js";
import { isDeeperThan, parseJson, WRITABLE_DEPTH } from "../../os/json/json.js";
import type { Installation, Refusal, TranscriptSource } from "./provider.js";

/** Reaches a provider's sessions from outside a turn. No method asks a model anything. */
export interface SessionTransfer {
  /** Set if it runs the provider's CLI, which then gets a deadline and is cleaned up after. */
  startsCli?: true;
  /** With `adopt`. Throws `not_found` if there is no such session. */
  find(installation: Installation, sessionId: string): Promise<FoundSession>;
  /** With `export`: all that another machine needs to resume the session, and no login. Null if it is gone. */
  read?(source: TranscriptSource): Promise<SessionFile[] | null>;
  /**
   * With `export`: checks the files that `read` gave on another machine, and returns the step that saves them here.
   * They are untrusted, so they decide no path outside the provider's store, and replace no other conversation.
   */
  prepare?(target: TranscriptSource, files: SessionFile[]): Promise<Save>;
}

export interface FoundSession {
  /** The folder that it was begun in, if the provider records that. */
  cwd: string | null;
  /** As the `memo` event. */
  memo?: unknown;
  /** Says why it can't go on with these settings, although a new session could have them. */
  refuses?(settings: Settings & { worktree: boolean }): Refusal | null;
}

export interface SessionFile {
  name: string;
  text: string;
}

export type Save = (target: TranscriptSource) => void | Promise<void>;

export const UUID = /^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$/;

/** `how` completes "To find its id, …". */
export function noSuchSession(place: string, sessionId: string, how: string): OrcrError {
  return new OrcrError("not_found", `There is no session ${sessionId} in ${place}.`, {
    hint: `Give the session's whole id. To find it, ${how}.`,
    details: { session_id: sessionId },
  });
}

/** For a provider that goes on with a session only in one folder. */
export function refuseOtherFolder(
  name: string,
  folder: string,
  asked: { cwd: string; worktree: boolean },
): Refusal | null {
  if (asked.cwd === folder && !asked.worktree) return null;
  const message = `${name} can go on with this session only in ${folder}.`;
  return { message, hint: "Leave out --cwd and --worktree." };
}

/** The whole lines of a file that a provider appends to, within its first `bytes`. */
export function readLines(path: string, bytes = Number.POSITIVE_INFINITY): string {
  if (statSync(path).size > LIMITS.export_bytes) throw exportTooLarge(`${path} alone`);
  const text = readFileSync(path).subarray(0, bytes).toString();
  return text.slice(0, text.lastIndexOf("\n") + 1);
}

/** The lines of JSON that match the schema. */
export function recordsIn<Parsed>(text: string, schema: z.ZodType<Parsed>): Parsed[] {
  const lines = text.split("\n").map(parseJson);
  return lines.flatMap((line) => (isDeeperThan(WRITABLE_DEPTH, line) ? [] : (schema.safeParse(line).data ?? [])));
}

export function linesOf(records: object[]): string {
  return records.map((record) => `${JSON.stringify(record)}\n`).join("");
}

export function exportTooLarge(what: string): OrcrError {
  return new OrcrError("limit_exceeded", `An export holds ${LIMITS.export_bytes} bytes, and ${what} is more.`, {
    hint: "Export fewer agents at a time, or pass --without-session.",
    details: { limit: "export_bytes", max: LIMITS.export_bytes },
  });
}

/** The text of a session that is kept in one file with this name. */
export function onlyFile(provider: string, files: SessionFile[], name: string): string {
  const [only, another] = files;
  if (only?.name !== name || another) throw foreignSession(provider);
  return only.text;
}

export function foreignSession(provider: string): OrcrError {
  return new OrcrError("invalid_input", `The export holds a session that is not one of ${provider}'s.`, {
    hint: "Import it for the provider that it was exported from, or export it again.",
  });
}

export function differentSession(place: string, sessionId: string): OrcrError {
  return new OrcrError("invalid_state", `${place} has the session ${sessionId}, and it differs from the export's.`, {
    hint: "Move that one away if you no longer need it, or import under another HOME.",
    details: { session_id: sessionId },
  });
}

interface AppendedFile {
  sessionId: string;
  path: string;
  text: string;
}

/**
 * For files that a provider only appends to. One that is here already stays as it is if it has all of the text, and is
 * extended if it has the start of it. Any other is refused. `carried` gives the part of a file that an export would have.
 */
export function prepareAppends(files: AppendedFile[], carried = (text: string): string => text): () => void {
  const lacking = ({ sessionId, path, text }: AppendedFile): string => {
    const here = carried(readOwnFile(path) ?? "");
    if (!here.startsWith(text) && !text.startsWith(here)) throw differentSession(path, sessionId);
    return text.slice(here.length);
  };
  files.forEach(lacking);
  return () => {
    // Another agent of the same export may have brought the file meanwhile.
    for (const file of files) {
      const rest = lacking(file);
      if (!existsSync(file.path)) writePrivateFile(file.path, rest);
      else if (rest !== "") appendFileSync(file.path, rest);
    }
  };
}
