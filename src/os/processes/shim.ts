import { dirname } from "node:path";
import type { Environment } from "../environment.js";
import { findProgram } from "../executable.js";
import { readOwnFile, realPathOf, writePrivateFile } from "../files.js";
import type { Home } from "../home.js";
import { shellWords } from "../shell.js";
import { distPath, ownProgram } from "./programs.js";

export function shimOf(home: Home): string {
  return home.path("bin", "orcr");
}

/**
 * Writes the `orcr` script that agents, the alarm and the system's scheduler run, and gives its path. It prefers this
 * Node, since another may be unable to load the SQLite addon. An upgrade may remove this Node, or this orcr with it,
 * so it also knows the folders in which their successors will be.
 */
export function installShim(home: Home, env: Environment, { anew = false } = {}): string {
  const shim = shimOf(home);
  const [node, script] = [process.execPath, distPath("orcr.cjs")].map((path) => shellWords(path));
  const start = `#!/bin/sh\n[ -x ${node} ] && [ -e ${script} ] && exec ${shellWords(...ownProgram("orcr"))} "$@"\n`;
  // Another caller's PATH, such as cron's, is no reason to forget the folders.
  if (!anew && readOwnFile(shim)?.startsWith(start)) return shim;
  // `npm run` adds a project's folders, which an agent may have written.
  const isSafe = (folder: string): boolean =>
    /^\/(?!.*\/node_modules\/)/.test(folder) && realPathOf(folder) !== realPathOf(dirname(shim));
  const PATH = (env.PATH ?? "").split(":").filter(isSafe).join(":");
  const [nextNode, nextOrcr] = ["node", "orcr"].map((name) => findProgram([name], { PATH })?.[0]);
  const successors = [
    nextNode && `PATH=${shellWords(dirname(nextNode))}:$PATH`,
    nextOrcr && `PATH=$PATH:${shellWords(dirname(nextOrcr))}`,
    `[ -e ${script} ] && exec node -- ${script} "$@"`,
    // That may be a link to this very script, which must not run itself for ever.
    nextOrcr && `[ "$ORCR_SHIM" != $$ ] && ORCR_SHIM=$$ exec ${shellWords(nextOrcr)} "$@"`,
    'echo "orcr is no longer installed where it was. Install it, and run it once." >&2; exit 127',
  ];
  writePrivateFile(shim, `${start}${successors.filter(Boolean).join("\n")}\n`, 0o700);
  return shim;
}
