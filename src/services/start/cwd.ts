import { resolve } from "node:path";
import { OrcrError } from "../../contract/errors.js";
import { isDirectory, realPathOf } from "../../os/files.js";
import type { Call } from "../runtime/call.js";

export function workingDirectory(call: Call, given: string | undefined): string {
  const { cwd, obstacle } = findCwd(call, given);
  if (obstacle) throw obstacle;
  return cwd;
}

/** Resolves links. A missing directory is an `obstacle`, not thrown, since a key can be replayed after it was deleted. */
export function findCwd(call: Call, given: string | undefined): { cwd: string; obstacle: OrcrError | null } {
  const path = given?.startsWith("/") ? given : resolve(call.cwd(), given ?? ".");
  if (isDirectory(path)) return { cwd: realPathOf(path), obstacle: null };
  const obstacle = new OrcrError("invalid_input", `${path} is not a directory that this user can enter.`, {
    hint: "Create it, or pass another --cwd.",
  });
  return { cwd: realPathOf(resolve(path)), obstacle };
}
