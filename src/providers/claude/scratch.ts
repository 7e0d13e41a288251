import { existsSync, lstatSync, mkdirSync, rmSync } from "node:fs";
import { basename, join } from "node:path";
import { OrcrError } from "../../contract/errors.js";
import type { Environment } from "../../os/environment.js";
import { holdsAnything, removeTree, writePrivateFile } from "../../os/files.js";
import { sha256 } from "../../os/hash.js";
import { shellExports } from "../../os/shell.js";
import type { Bounds } from "../bounds.js";
import { proxyRouting } from "../proxy-routing.js";
import type { Launch } from "../session.js";

/** A file that says that no setting takes a command out of the sandbox. A TUI outlives the runner that learnt this. */
const NO_EXCLUSIONS = "no-exclusions";

/** Makes the folder for the files of Claude's sandbox, and gives the variables that have Claude use it. */
export function prepareScratch({ bounds, dataDir }: Launch): Environment {
  if (!bounds?.shellEnv.TMPDIR) return {};
  const folder = scratchFolder(dataDir);
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  const stats = lstatSync(folder);
  if (!stats.isDirectory() || stats.uid !== process.getuid?.()) {
    throw new OrcrError("agent_failed", `${folder} is not a folder of this user's.`, { hint: "Start a new agent." });
  }
  rmSync(join(folder, NO_EXCLUSIONS), { force: true });
  const script = join(folder, "shell.sh");
  writePrivateFile(script, shellScript(bounds));
  // At level 0 a sandboxed bash mistakes its stdin for a remote login, and reads ~/.bashrc.
  return { CLAUDE_CODE_TMPDIR: folder, CLAUDE_ENV_FILE: script, SHLVL: "1" };
}

export function noteNoExclusions({ dataDir }: Launch): void {
  writePrivateFile(join(scratchFolder(dataDir), NO_EXCLUSIONS), "");
}

export function mayExcludeCommands({ dataDir }: Launch): boolean {
  return !existsSync(join(scratchFolder(dataDir), NO_EXCLUSIONS));
}

/** Removes that folder, and what the sandbox has left in these folders of the user's. */
export function cleanUp(dataDir: string, folders: string[]): void {
  const leftovers = folders.flatMap((folder) => {
    const [git, settings] = [join(folder, ".git"), join(folder, ".claude")];
    // Claude furnishes another Claude's placeholder for `.git` as if it were a repository.
    const isFurnished = existsSync(join(git, "info/.claude-sandbox-noreplace")) && !existsSync(join(git, "HEAD"));
    const isStaging = existsSync(join(settings, ".cc-writes")) && !holdsAnything(settings);
    return [...(isFurnished ? [git] : []), ...(isStaging ? [settings] : [])];
  });
  for (const path of [scratchFolder(dataDir), ...leftovers]) removeTree(path);
}

/** Given a longer path, Claude would let commands write the folder that all of the user's sessions share. */
function scratchFolder(dataDir: string): string {
  return `/tmp/orcr-claude-${sha256(basename(dataDir)).slice(0, 12)}`;
}

/**
 * Claude runs this before each command. In Claude's own environment these variables would reach the user's hooks and
 * MCP servers too, which run outside the sandbox and must not use what the agent has written.
 */
function shellScript(bounds: Bounds): string {
  return shellExports(bounds.shellEnv) + proxyRouting(bounds);
}
