import { join } from "node:path";
import { mayEdit } from "../../../contract/vocabulary.js";
import { type Environment, userHome } from "../../../os/environment.js";
import { holdsAnything, isUnder, namesIn } from "../../../os/files.js";
import type { Bounds } from "../../shared/bounds.js";
import type { Launch } from "../../shared/session.js";
import { claudeHome } from "./home.js";

// Claude's sandbox holds its commands. Its file tools run outside that, and go by permission rules.

/** A folder in the place of one of these would break git or the shell. */
const STARTUP_FILE = /\/\.(gitconfig|profile|bash\w+|z\w+)$/;

/** These write the git directory or the project's settings, or prompt another session, which may have more rights. */
const OUTWARD_TOOLS = [
  "Agent(isolation:worktree)",
  "EnterWorktree",
  "CronCreate",
  "RemoteTrigger",
  "SendMessage",
  "ListAgents",
];

/** The settings that hold Claude to the launch's bounds. They outrank the user's, except that lists are merged. */
export function boundsSettings(launch: Launch): object {
  const { permissions, bounds } = launch;
  if (!bounds) return {};
  const deny = hiddenRules(bounds);
  // An ask rule outranks the user's allow rules, and brings the call to orcr.
  if (!mayEdit(permissions)) return { permissions: { deny, ask: ["mcp__*", ...fetchRule(launch)] } };
  return {
    permissions: {
      // Leaving plan mode takes an approval, which workspace never asks for.
      deny: [...deny, ...OUTWARD_TOOLS, ...(permissions === "workspace" ? ["EnterPlanMode"] : [])],
      ask: ["Bash", "Monitor", ...fetchRule(launch), ...rules("Edit", [...bounds.readOnly, claudeHome(launch)])],
      additionalDirectories: bounds.writable,
      // Another agent may put a link in the place of one.
      workingDirectoriesAsGiven: bounds.writable,
      blockWritesOutsideWorkingDirectories: permissions === "workspace",
    },
    // Its notes would be kept outside the cwd, and read by the user's own sessions there.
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

function filesystemOf(bounds: Bounds, env: Environment): object {
  // No folder can be writable within one that is read-only, but it can within a hidden one whose rest is shown again.
  const enclosing = bounds.readOnly.filter((path) => holdsWritable(bounds, path));
  const shown = enclosing.flatMap((folder) => besideWritable(bounds, folder));
  // A missing path gets a placeholder while a command runs. With a path below it, that is a folder, which git ignores.
  const readOnly = bounds.readOnly
    .filter((path) => !enclosing.includes(path))
    .flatMap((path) => (holdsAnything(path) || STARTUP_FILE.test(path) ? [path] : [join(path, "config"), path]));
  const writableByDefault = [".claude/debug", ".npm/_logs"].map((folder) => join(userHome(env), folder));
  return {
    disabled: false,
    allowWrite: bounds.writable,
    denyWrite: [...readOnly, ...shown, ...writableByDefault],
    denyRead: [...bounds.hidden, ...enclosing],
    allowRead: shown,
  };
}

function besideWritable(bounds: Bounds, folder: string): string[] {
  return namesIn(folder)
    .map((name) => join(folder, name))
    .filter((path) => !bounds.hidden.includes(path) && !holdsWritable(bounds, path));
}

function holdsWritable({ writable }: Bounds, path: string): boolean {
  return writable.some((folder) => isUnder(folder, path));
}

/** Naming the tool has approved it. */
function fetchRule({ allowedTools }: Launch): string[] {
  return allowedTools?.some((name) => name === "web" || name === "WebFetch") ? [] : ["WebFetch"];
}

/** A rule is a pattern, and two slashes begin an absolute one. */
function rules(tool: string, paths: string[]): string[] {
  return paths.map((path) => `${tool}(/${path.replace(/[\\*?[\]]/g, "\\$&")})`);
}
