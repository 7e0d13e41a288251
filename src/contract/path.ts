import { clip } from "./clip.js";
import { OrcrError } from "./errors.js";
import { LIMITS } from "./limits.js";

/** The root caller's address. */
export const MAIN = "main";

/** The first segment of the agents that orcr sees but didn't start. */
export const UNMANAGED = "unmanaged";

export const SEGMENT_CHARS = 64;
/** The length of what replaces `{rand}`. */
export const RANDOM_CHARS = 5;

export const SEGMENT = /^[a-z0-9_][a-z0-9_-]{0,63}$/;
const PATTERN_SEGMENT = /^(\*\*|\*?[a-z0-9_-]{0,64}(\*[a-z0-9_-]{1,64})?\*?)$/;
const RESERVED_ROOTS = ["idle", UNMANAGED];

/** The caller's place in the tree of agents. Paths here are absolute, and the root is "". */
export interface Position {
  scope: string;
  /** Besides the scope, the paths that the caller's environment names: its own and its parent's. */
  known: string[];
}

/** Makes a path or pattern absolute. One that starts with a path from the caller's environment already is. */
export function absolutePath(path: string, { scope, known }: Position): string {
  if (path.startsWith("/")) return path.slice(1);
  return [scope, ...known].some((prefix) => isWithin(path, prefix)) ? path : joinPath(scope, path);
}

export function joinPath(scope: string, path: string): string {
  return scope === "" ? path : `${scope}/${path}`;
}

export function isWithin(path: string, prefix: string): boolean {
  return prefix === "" || path === prefix || path.startsWith(`${prefix}/`);
}

export function directoryOf(path: string): string {
  return path.split("/").slice(0, -1).join("/");
}

export function nameOf(path: string): string {
  return path.slice(path.lastIndexOf("/") + 1);
}

export function isPattern(target: string): boolean {
  return target.includes("*");
}

export function isPath(text: string): boolean {
  return text.split("/").every((segment) => SEGMENT.test(segment));
}

export function randomSuffix(): string {
  return Array.from({ length: RANDOM_CHARS }, () => Math.floor(Math.random() * 36).toString(36)).join("");
}

/** Expands `{rand}` in an absolute path, and refuses what can't be a new node's. */
export function newPath(template: string): string {
  const path = template.replaceAll("{rand}", randomSuffix);
  const segments = checkSegments(path, SEGMENT);
  if (segments.at(-1) === MAIN) throw badPath(path, `"${MAIN}" is reserved for the root caller`);
  if (RESERVED_ROOTS.includes(segments[0] ?? ""))
    throw badPath(path, `"${segments[0]}" is reserved as a first segment`);
  return path;
}

export function checkPattern(pattern: string): void {
  checkSegments(pattern, PATTERN_SEGMENT);
}

function checkSegments(path: string, shape: RegExp): string[] {
  const segments = path.split("/");
  if (segments.length > LIMITS.path_segments) throw badPath(path, `it has over ${LIMITS.path_segments} segments`);
  const bad = segments.find((segment) => segment === "" || !shape.test(segment));
  if (bad !== undefined) throw badPath(path, bad === "" ? "a segment is empty" : `"${clip(bad, 80)}" is not a segment`);
  return segments;
}

function badPath(path: string, reason: string): OrcrError {
  return new OrcrError("invalid_input", `Can't use the path "${clip(path, 200)}": ${reason}.`, {
    hint: "A segment is 1 to 64 of a-z, 0-9, _ and -, not starting with -, as in review/auth_1.",
  });
}
