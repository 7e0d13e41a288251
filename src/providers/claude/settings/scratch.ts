import { existsSync, lstatSync, mkdirSync, rmSync } from "node:fs";
import { basename, join } from "node:path";
import { OrcrError } from "../../../contract/errors.js";
import type { Environment } from "../../../os/environment.js";
import { removeTree, writePrivateFile } from "../../../os/files.js";
import { sha256 } from "../../../os/hash.js";
import { shellExports } from "../../../os/shell.js";
import { type Bounds, mayCreate } from "../../shared/bounds.js";
import { preparePlaceholders, proxyRouting } from "../../shared/sandbox.js";
import type { Launch } from "../../shared/session.js";

/** This file exists if no setting excludes a command from the sandbox. It is on disk as a TUI outlives its runner. */
const NO_EXCLUSIONS = "no-exclusions";

/** What Claude itself keeps read-only in the cwd. Its own placeholders for these are files, which git would add. */
const GUARDED_BY_CLAUDE = [
  ...[".bashrc", ".bash_profile", ".profile", ".zshrc", ".zprofile"],
  ...[".gitconfig", ".gitmodules", ".ripgreprc", ".idea", ".vscode"],
];

/** Makes the folder for the files of Claude's sandbox, and gives the variables that have Claude use it. */
export function prepareScratch(launch: Launch): Environment {
  const { bounds, dataDir, cwd } = launch;
  if (!bounds?.shellEnv.TMPDIR) return {};
  const folder = scratchFolder(dataDir);
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  const stats = lstatSync(folder);
  if (!stats.isDirectory() || stats.uid !== process.getuid?.()) {
    throw new OrcrError("agent_failed", `${folder} is not a folder of this user's.`, { hint: "Start a new agent." });
  }
  if (process.platform === "linux") {
    const guarded = [...bounds.readOnly, ...GUARDED_BY_CLAUDE.map((name) => join(cwd, name))];
    const open = guarded.filter((path) => mayCreate(bounds, path));
    preparePlaceholders(launch, open);
  }
  rmSync(join(folder, NO_EXCLUSIONS), { force: true });
  const script = join(folder, "shell.sh");
  writePrivateFile(script, shellScript(bounds));
  // With SHLVL 0 a sandboxed bash mistakes its stdin for a remote login, and reads ~/.bashrc.
  return { CLAUDE_CODE_TMPDIR: folder, CLAUDE_ENV_FILE: script, SHLVL: "1" };
}

export function noteNoExclusions({ dataDir }: Launch): void {
  writePrivateFile(join(scratchFolder(dataDir), NO_EXCLUSIONS), "");
}

export function mayExcludeCommands({ dataDir }: Launch): boolean {
  return !existsSync(join(scratchFolder(dataDir), NO_EXCLUSIONS));
}

export function cleanUp(dataDir: string): void {
  removeTree(scratchFolder(dataDir));
}

/** Must be short, or Claude lets commands write the temporary folder that all the user's sessions share. */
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
