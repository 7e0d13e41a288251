import { dirname } from "node:path";
import Database from "better-sqlite3";
import { messageOf, OrcrError, systemCode } from "../contract/errors.js";
import { ignoreErrors } from "./ignore-errors.js";
import { shellWords } from "./shell.js";

export type Connection = Database.Database;

export function connect(source: string | Buffer, options: Database.Options): Connection {
  try {
    // Naming the addon spares better-sqlite3 its search, and lets its JavaScript be bundled.
    const nativeBinding = require.resolve("better-sqlite3/build/Release/better_sqlite3.node");
    return new Database(source, { ...options, nativeBinding });
  } catch (thrown) {
    const code = systemCode(thrown);
    throw code === "MODULE_NOT_FOUND" || code === "ERR_DLOPEN_FAILED" ? unusableAddon(thrown) : thrown;
  }
}

/** The addon is compiled for one major version of Node, by a script that an install may have skipped. */
function unusableAddon(thrown: unknown): OrcrError {
  const manifest = ignoreErrors(() => require.resolve("better-sqlite3/package.json"));
  // From npm 12 on, `npm rebuild` skips the script too, unless the project allows it.
  const fix = manifest ? `npm run install --prefix ${shellWords(dirname(manifest))}` : null;
  const problem = systemCode(thrown) === "MODULE_NOT_FOUND" ? "is missing" : "was built for another Node or system";
  return new OrcrError("store_unavailable", `orcr's SQLite addon ${problem}. This is Node ${process.versions.node}.`, {
    hint: fix ? `Run \`${fix}\`. The store is unharmed.` : "Install orcr again, with its dependencies.",
    details: { fix, reason: messageOf(thrown) },
  });
}
