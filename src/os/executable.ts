import { resolve } from "node:path";
import which from "which";
import type { Environment } from "./environment.js";

/** `command` with its program as an absolute path, or null if that is not on the environment's PATH. */
export function locate([program = "", ...args]: string[], env: Environment): string[] | null {
  const found = which.sync(program, { path: env.PATH || "/usr/bin:/bin", nothrow: true });
  return found === null ? null : [resolve(found), ...args];
}
