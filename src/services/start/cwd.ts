import { realpathSync } from "node:fs";
import { resolve } from "node:path";
import { OrcrError } from "../../contract/errors.js";
import { isDirectory, realPathOf } from "../../os/files.js";
import type { Call } from "../runtime/call.js";

interface Cwd {
  /** With links resolved, as far as it exists. */
  cwd: string;
  /** Why no agent can start there. */
  obstacle: OrcrError | null;
}

export function workingDirectory(call: Call, given: string | undefined): string {
  const { cwd, obstacle } = findCwd(call, given);
  if (obstacle) throw obstacle;
  return cwd;
}

/** Returns the error and doesn't throw it, since a key can be replayed after its directory has been deleted. */
export function findCwd(call: Call, given: string | undefined): Cwd {
  const path = given?.startsWith("/") ? given : resolve(call.cwd(), given ?? ".");
  if (isDirectory(path)) return { cwd: realpathSync(path), obstacle: null };
  const obstacle = new OrcrError("invalid_input", `${path} is not a directory that this user can enter.`, {
    hint: "Create it, or pass another --cwd.",
  });
  return { cwd: realPathOf(resolve(path)), obstacle };
}
