import { existsSync, lstatSync, mkdirSync, rmSync } from "node:fs";
import { basename, join } from "node:path";
import { OrcrError } from "../../../contract/errors.js";
import { mayEdit } from "../../../contract/vocabulary.js";
import { type Environment, userHome } from "../../../os/environment.js";
import { hasContent, isUnder, namesIn, realPathOf, removeTree, writePrivateFile } from "../../../os/files.js";
import { sha256 } from "../../../os/hash.js";
import { shellExports } from "../../../os/shell.js";
import type { Bounds } from "../../shared/bounds.js";
import { preparePlaceholders } from "../../shared/placeholders.js";
import { proxyRouting } from "../../shared/sandbox.js";
import type { Launch } from "../../shared/session.js";
import { claudeHome } from "./home.js";

// Claude's sandbox confines its commands. Its file tools run outside the sandbox, and obey permission rules instead.

/** These write the git directory or the project's settings, or prompt another session, which may have more rights. */
const ESCAPING_TOOLS = [
  "Agent(isolation:worktree)",
  "EnterWorktree",
  "CronCreate",
  "RemoteTrigger",
  "SendMessage",
  "ListAgents",
];

/** The settings that confine Claude to the launch's bounds. They override the user's, except that lists are merged. */
export function boundsSettings(launch: Launch): object {
  const { permissions, bounds } = launch;
  if (!bounds) return {};
  const deny = hiddenRules(bounds);
  // An ask rule outranks the user's allow rules, and brings the call to orcr.
  if (!mayEdit(permissions)) return { permissions: { deny, ask: ["mcp__*", ...fetchRule(launch)] } };
  return {
    permissions: {
      // Leaving plan mode takes an approval, which workspace never asks for.
      deny: [...deny, ...ESCAPING_TOOLS, ...(permissions === "workspace" ? ["EnterPlanMode"] : [])],
      ask: ["Bash", "Monitor", ...fetchRule(launch), ...rules("Edit", [...bounds.readOnly, claudeHome(launch)])],
      additionalDirectories: bounds.writable,
      // Has Claude not resolve these again, since another agent could replace one with a link.
      workingDirectoriesAsGiven: bounds.writable,
      blockWritesOutsideWorkingDirectories: permissions === "workspace",
    },
    // Auto memory is written outside the cwd, and the user's own sessions would read it.
    autoMemoryEnabled: false,
    enableArtifact: false,
    sandbox: bounds.sandboxed ? sandboxOf(launch, bounds) : { enabled: false },
  };
}

export function hiddenRules({ hidden }: Bounds): string[] {
  return rules("Read", hidden);
}

function sandboxOf({ permissions, env }: Launch, bounds: Bounds): object {
  const isStrict = permissions === "workspace";
  return {
    enabled: true,
    failIfUnavailable: true,
    autoAllowBashIfSandboxed: true,
    allowUnsandboxedCommands: !isStrict,
    limits: "all",
    allowNestedUserNamespaces: false,
    enableWeakerNestedSandbox: false,
    filesystem: filesystemOf(bounds, env),
    network: {
      allowedDomains: bounds.network ? ["*"] : bounds.allow_hosts,
      strictAllowlist: isStrict,
      allowLocalBinding: true,
      allowAllUnixSockets: false,
    },
    // Claude's own list of credentials would keep one hidden that `hidden_paths` has lifted.
    credentials: { preset: "none", envVars: bounds.withheld.map((name) => ({ name, mode: "deny" })) },
  };
}

const WRITABLE_BY_DEFAULT = [".claude/debug", ".npm/_logs"];

function inHome(names: string[], env: Environment): string[] {
  return names.map((name) => join(userHome(env), name));
}

function filesystemOf(bounds: Bounds, env: Environment): object {
  // The sandbox allows no writable folder inside a read-only one, but does inside a hidden one. So such a folder is
  // hidden, and its other entries are made readable again.
  const enclosing = bounds.readOnly.filter((path) => containsWritable(bounds, path));
  const shown = enclosing.flatMap((folder) => besideWritable(bounds, folder));
  // Where the sandbox has to put a placeholder at .git, a rule for a path below makes that a folder, which git ignores.
  const readOnly = bounds.readOnly
    .filter((path) => !enclosing.includes(path))
    .flatMap((path) => (basename(path) === ".git" && !hasContent(path) ? [join(path, "config"), path] : [path]));
  return {
    disabled: false,
    allowWrite: bounds.writable,
    denyWrite: [...readOnly, ...shown, ...inHome(WRITABLE_BY_DEFAULT, env)],
    denyRead: [...bounds.hidden, ...enclosing],
    allowRead: shown,
  };
}

function besideWritable(bounds: Bounds, folder: string): string[] {
  return namesIn(folder)
    .map((name) => join(folder, name))
    .filter((path) => !bounds.hidden.includes(path) && !containsWritable(bounds, path));
}

function containsWritable({ writable }: Bounds, path: string): boolean {
  return writable.some((folder) => isUnder(folder, path));
}

/** WebFetch needs approval, unless `allowed_tools` names it. */
function fetchRule({ allowedTools }: Launch): string[] {
  return allowedTools?.some((name) => name === "web" || name === "WebFetch") ? [] : ["WebFetch"];
}

/** A rule's path is a glob, so it is escaped. An absolute one begins with two slashes. */
function rules(tool: string, paths: string[]): string[] {
  return paths.map((path) => `${tool}(/${path.replace(/[\\*?[\]]/g, "\\$&")})`);
}

/** This file exists if no setting excludes a command from the sandbox. It is on disk as a TUI outlives its runner. */
const NO_EXCLUSIONS = "no-exclusions";

/** What Claude itself keeps read-only in the cwd. Its own placeholders for these are files, which git would add. */
const GUARDED_BY_CLAUDE = [
  ...[".bashrc", ".bash_profile", ".profile", ".zshrc", ".zprofile"],
  ...[".gitconfig", ".gitmodules", ".ripgreprc", ".idea", ".vscode"],
];
/** What it keeps read-only in HOME. */
const TEST_LOGINS = ["custom", "local", "staging"].map((name) => `.claude-${name}-oauth.json`);

/** Makes the folder for the files of Claude's sandbox, and gives the variables that have Claude use it. */
export function prepareScratch(launch: Launch): Environment {
  const { bounds, dataDir, cwd, env } = launch;
  if (!bounds?.shellEnv.TMPDIR) return {};
  const folder = scratchFolder(dataDir);
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  const stats = lstatSync(folder);
  if (!stats.isDirectory() || stats.uid !== process.getuid?.()) {
    throw new OrcrError("agent_failed", `${folder} is not a folder of this user's.`, { hint: "Start a new agent." });
  }
  const lasting = [
    ...bounds.readOnly,
    ...bounds.hidden,
    ...GUARDED_BY_CLAUDE.map((name) => join(cwd, name)),
    ...inHome([...WRITABLE_BY_DEFAULT, ...TEST_LOGINS], env),
  ];
  if (process.platform === "linux") preparePlaceholders(launch, bounds, { lasting });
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
  // On macOS /tmp is a link, and the sandbox goes by where a path leads.
  return `${realPathOf("/tmp")}/orcr-claude-${sha256(basename(dataDir)).slice(0, 12)}`;
}

/**
 * Claude runs this before each command. In Claude's own environment these variables would reach the user's hooks and
 * MCP servers too, which run outside the sandbox and must not use what the agent has written.
 */
function shellScript(bounds: Bounds): string {
  return shellExports(bounds.shellEnv) + proxyRouting(bounds);
}
