import { BUILT_IN_PROFILES } from "../../config/defaults.js";
import { type McpServer, OWN_SERVER } from "../../config/mcp-server.js";
import { OrcrError } from "../../contract/errors.js";
import { CHANNEL_VARIABLE, LAUNCH_VARIABLE, scriptVariables } from "../../contract/variables.js";
import { keepsProcesses } from "../../core/attempts/leftovers.js";
import { editableFolders } from "../../core/rights/access.js";
import { loadsProject } from "../../core/rights/rights.js";
import { can } from "../../core/rights/support.js";
import { explicitVariables, loadEnvironment } from "../../core/secrets/environment.js";
import { savedMcpServers } from "../../core/secrets/mcp-servers.js";
import { agentEnvironment, missingVariable } from "../../core/secrets/provider-variables.js";
import { traceEnvironment } from "../../core/tracing/spans.js";
import { ownerOf } from "../../core/turns/worktree.js";
import { withoutGitLocation } from "../../git/shared/git.js";
import type { Environment } from "../../os/environment.js";
import { realPathOf } from "../../os/files.js";
import { minimalEnvironment, ownProgram } from "../../os/processes/programs.js";
import { ownTmux } from "../../os/processes/shared-tmux.js";
import { getProvider, keptCommand } from "../../providers/registry.js";
import type { Bounds } from "../../providers/shared/bounds.js";
import { withRelays } from "../../providers/shared/mcp-relay.js";
import { hasFreeShell } from "../../providers/shared/provider.js";
import type { Launch } from "../../providers/shared/session.js";
import { identityEnvironment } from "../../sessions/environment.js";
import type { AgentRow } from "../../store/agents.js";
import type { TurnRow } from "../../store/turns.js";
import { boundsOf } from "../bounds/bounds.js";
import { makeHomeDirectory, type Runtime } from "../runtime/runtime.js";
import { enterWorktree } from "../worktrees/use.js";

/** The same as `launchFor`, once the agent's worktree is checked out: its bounds depend on what is in there. */
export async function prepareLaunch(...[runtime, agent, turn, token]: Parameters<typeof launchFor>): Promise<Launch> {
  if (ownerOf(runtime.store, agent))
    await enterWorktree(
      runtime,
      agent,
      environmentsOf(runtime, agent, loadEnvironment(runtime.store, agent.id), token).env,
    );
  return launchFor(runtime, agent, turn, token);
}

/** How to launch the agent's provider for this turn. It depends on what the agent has saved, never on the caller. */
export function launchFor(runtime: Runtime, agent: AgentRow, turn: Pick<TurnRow, "options">, token: string): Launch {
  const { home, config } = runtime;
  const { settings } = agent;
  requireSameFolders(agent);
  const given = loadEnvironment(runtime.store, agent.id);
  const missing = missingVariable(runtime, agent.provider, given);
  if (missing) throw missing;
  const { saved, identity, env } = environmentsOf(runtime, agent, given, token);
  const command = keptCommand(agent.provider, settings.command, config, saved);
  const dataDir = makeHomeDirectory(runtime, home.dataDir(agent));
  const bounds = boundsOf(runtime, agent, { command, cwd: settings.cwd, env: saved });
  const hasOwnTmux =
    settings.permissions === "bypass" && !("TMUX_TMPDIR" in explicitVariables(runtime.store, agent.id));
  return {
    ...settings,
    command,
    env: hasOwnTmux ? { ...env, ...ownTmux(home, agent.id) } : env,
    dataDir,
    session: agent.session_id === null ? { mode: "new" } : { mode: "resume", id: agent.session_id },
    memo: agent.memo,
    bounds,
    keepsProcesses: keepsProcesses(agent),
    loadsProject: loadsProject(settings),
    allowedTools: settings.allowed_tools,
    mcpServers: {
      ...withRelays(savedMcpServers(runtime.store, agent), saved),
      ...ownServer(runtime, agent, bounds, { ...minimalEnvironment(saved), ...identity, [LAUNCH_VARIABLE]: token }),
    },
    outputSchema: can(runtime, agent, "native_schema") ? turn.options.schema : null,
  };
}

/** `saved` is what the agent keeps of its caller's variables, `identity` says who it is, and its processes get `env`. */
export function environmentsOf(
  runtime: Runtime,
  agent: AgentRow,
  variables: Environment,
  token: string,
): Record<"saved" | "identity" | "env", Environment> {
  const { home, store } = runtime;
  const { mock_script } = agent.settings;
  const script = scriptVariables(mock_script && (variables.ORCR_MOCK_SCRIPT || mock_script));
  const own = { ...agentEnvironment(runtime, agent, variables), ...script };
  const saved = ownerOf(store, agent) ? withoutGitLocation(own) : own;
  const identity = identityEnvironment(home, agent, store.nodes.parentOf(agent), saved);
  const marks = { ...traceEnvironment(store, agent.id), PWD: agent.settings.cwd, [LAUNCH_VARIABLE]: token };
  return { saved, identity, env: { ...saved, ...identity, ...marks } };
}

/** An agent that can't delegate from a shell gets the verbs as MCP tools. */
function ownServer(
  runtime: Runtime,
  agent: AgentRow,
  bounds: Bounds | null,
  env: Environment,
): Record<string, McpServer> {
  const { permissions, allowed_tools } = agent.settings;
  const delegates =
    hasFreeShell(getProvider(agent.provider, runtime.config), permissions) || bounds?.shellEnv[CHANNEL_VARIABLE];
  const hasShell = delegates && (allowed_tools?.includes("shell") ?? true);
  if (hasShell || worksAlone(runtime, agent) || permissions === "plan" || !can(runtime, agent, "mcp")) return {};
  const [command = "", ...args] = ownProgram("orcr");
  return { [OWN_SERVER]: { command, args: [...args, "mcp"], env } };
}

/** The built-in profiles that only read don't delegate, and so don't pay for the tools, unless those are named. */
function worksAlone({ config }: Runtime, { settings: { profile, allowed_tools } }: AgentRow): boolean {
  if (profile === null || Object.hasOwn(config.profiles, profile)) return false;
  const isAsked = allowed_tools?.some((tool) => `${tool}__`.startsWith(`mcp__${OWN_SERVER}__`));
  return BUILT_IN_PROFILES[profile]?.permissions === "read_only" && !isAsked;
}

/** Refuses an agent whose folder has been replaced by a link, which could make any other folder writable for it. */
export function requireSameFolders({ path, settings }: AgentRow): void {
  const moved = editableFolders(settings).find((folder) => realPathOf(folder) !== folder);
  if (moved === undefined) return;
  throw new OrcrError("not_permitted", `${moved}, where ${path} may edit, has become a link to ${realPathOf(moved)}.`, {
    hint: "If that is meant, start a new agent there.",
  });
}
