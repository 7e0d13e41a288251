import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import which from "which";
import type { Environment } from "./environment.js";

/** `command` with its program as an absolute path, or null if that is not on the environment's PATH. */
export function findProgram([program = "", ...args]: string[], env: Environment): string[] | null {
  // For each folder that lacks the program, `which` would throw and catch an error, which is ten times as slow.
  const folders = (env.PATH || "/usr/bin:/bin").split(":").filter((folder) => existsSync(join(folder, program)));
  if (folders.length === 0 && !program.includes("/")) return null;
  const found = which.sync(program, { path: folders.join(":"), nothrow: true });
  return found === null ? null : [resolve(found), ...args];
}
