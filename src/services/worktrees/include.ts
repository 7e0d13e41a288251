import { constants, createWriteStream, lstatSync, mkdirSync, readlinkSync, symlinkSync } from "node:fs";
import { cp, open } from "node:fs/promises";
import { join } from "node:path";
import { pipeline } from "node:stream/promises";
import { messageOf, OrcrError, systemCode } from "../../contract/errors.js";
import { LIMITS } from "../../contract/limits.js";
import type { Owner } from "../../core/turns/worktree.js";
import { fieldsOf, Git, outputOf } from "../../git/shared/git.js";
import { obstructed } from "../../git/snapshots/restore.js";
import { fromBytePath, locate, nulSeparated, parentOf, pin } from "../../os/byte-paths.js";
import type { Environment } from "../../os/environment.js";
import { isFile, isUnder, realPathOf, writePrivateFile } from "../../os/files.js";
import { readTextFile } from "../../os/text.js";
import { hiddenPaths } from "../bounds/hidden.js";
import type { Runtime } from "../runtime/runtime.js";
import { gitDirectoryOf, hasBypass } from "./git.js";

const LIST = ".worktreeinclude";

/** Copies in the ignored files that the checkout's .worktreeinclude lists, and gives their byte paths. */
export async function copyIncluded(
  { home, config }: Runtime,
  owner: Owner,
  env: Environment,
  signal: AbortSignal,
): Promise<string[]> {
  const { checkout, path: root } = owner.worktree;
  if (checkout === null || !isFile(join(checkout, LIST))) return [];
  const withheld = [realPathOf(home.root), ...(hasBypass(owner) ? [] : hiddenPaths(home, config, env))];
  const isWithheld = (file: string): boolean => withheld.some((one) => isUnder(file, one) && !isUnder(checkout, one));
  const listed = await listIncluded(owner, new Git(checkout, env, { signal }));
  const wanted = listed.filter((path) => !isWithheld(join(checkout, fromBytePath(path))));
  // The worktree's commit may have a file of that name, or a link where the checkout has a folder.
  const after = { mode: "100644", oid: "" } as const;
  const edits = wanted.map((path) => ({ path: path.replace(/\/$/, ""), before: null, after }));
  const taken = new Set(obstructed(root, edits));
  const paths = wanted.filter((path) => !taken.has(path.replace(/\/$/, "")));
  for (const path of paths) {
    signal.throwIfAborted();
    const [from = "", to = ""] = [checkout, root].map((folder) => join(folder, fromBytePath(path)));
    try {
      mkdirSync(locate(root, parentOf(path)), { recursive: true });
      // git lists a repository within as a folder.
      if (path.endsWith("/"))
        await cp(from, to, { recursive: true, verbatimSymlinks: true, filter: (one) => !isWithheld(one) });
      else await copyFile(checkout, root, path);
    } catch (thrown) {
      // A build may be deleting its files meanwhile.
      if (systemCode(thrown) === "ENOENT") continue;
      const message = `${LIST} lists ${from}, which can't be copied (${systemCode(thrown) ?? messageOf(thrown)}).`;
      throw new OrcrError("agent_failed", message, { hint: "Make it readable, or leave it out of that list." });
    }
  }
  return paths;
}

async function listIncluded(owner: Owner, git: Git): Promise<string[]> {
  const source = { name: join(git.cwd, LIST), maxBytes: LIMITS.settings_file_bytes };
  const lines = (await readTextFile(source.name, source)).split(/\r\n?|\n/);
  const rules = join(gitDirectoryOf(owner), "orcr-include");
  writePrivateFile(rules, lines.map((line) => `${line.trim().replace(/^(!?)\.\//, "$1/")}\n`).join(""));
  const timeoutMs = LIMITS.checkout_ms;
  const listed = await git.fields(["ls-files", "-z", "--others", "--ignored", `--exclude-from=${rules}`], {
    timeoutMs,
  });
  const args = ["check-ignore", "-z", "--stdin"];
  const input = nulSeparated(listed.map((path) => `./${path}`));
  const result = await git.outcome(args, { input, encoding: "latin1", timeoutMs });
  return result.exitCode === 1 ? [] : fieldsOf(outputOf(args, result)).map((path) => path.slice("./".length));
}

/** A link is copied as a link, and never followed. */
async function copyFile(from: string, to: string, path: string): Promise<void> {
  using place = pin(from, path);
  const stats = lstatSync(place.file);
  if (stats.isSymbolicLink()) return symlinkSync(readlinkSync(place.file, "buffer"), locate(to, path));
  const source = await open(place.file, constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK);
  await pipeline(
    source.createReadStream(),
    createWriteStream(locate(to, path), { flags: "wx", mode: stats.mode & 0o777 }),
  );
}
