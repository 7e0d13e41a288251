import { loadProjectConfig } from "../../config/load.js";
import type { Profile } from "../../config/schema.js";
import { buildSettings } from "../../config/settings.js";
import { OrcrError } from "../../contract/errors.js";
import type { Resolved } from "../../core/requests/create-agent.js";
import { nearestAgent } from "../../core/rights/lineage.js";
import {
  confined,
  exceeds,
  lesser,
  requireMayGrant,
  requireMayStart,
  requireUnconfined,
} from "../../core/rights/rights.js";
import { askedProvider } from "../../core/rights/support.js";
import { missingVariable, providerEnvironment } from "../../core/secrets/provider-variables.js";
import type { Environment } from "../../os/environment.js";
import { actingFor, chooseProvider, findCommand, notInstalled } from "../../providers/registry.js";
import type { AgentSettings } from "../../store/agents.js";
import type { Call } from "../runtime/call.js";
import { inheritedMcpServers } from "../runtime/caller.js";
import { findSource } from "../worktrees/source.js";
import { usualRights, withFlags, withProfile } from "./access.js";
import { checkConfinement } from "./confinement.js";
import { findCwd } from "./cwd.js";
import { type AgentRequest, type FirstPrompt, isBudgeted } from "./draft.js";
import { hostFor } from "./host.js";
import { findProfile, trustFor } from "./profiles.js";
import { homeOf, resolveStandbys } from "./standbys.js";
import { warnOfUnknownProviders } from "./unknown-providers.js";

/**
 * Decides a new agent's settings, or refuses them, before anything is stored. A flag beats the profile, which beats
 * the parent's setting, which beats config. `callers` are the variables that it is given, and `first` its first prompt.
 */
export async function resolveSettings(
  call: Call,
  request: AgentRequest,
  callers: Environment,
  first?: FirstPrompt,
): Promise<Resolved> {
  const { caller, warn } = call;
  const { config, home, store } = call.runtime;
  requireMayStart(caller);
  if (request.mcpServers) requireUnconfined(caller, "add MCP servers");
  if (request.setup !== undefined) requireUnconfined(caller, "run a --setup command");
  if (!request.worktree && (request.setup ?? request.base) !== undefined) {
    throw new OrcrError("usage", "--setup and --base are for a worktree.", { hint: "Add --worktree." });
  }
  const parent = nearestAgent(store, caller.node);
  const { cwd, obstacle } = findCwd(call, request.cwd);
  if (obstacle && request.worktree) throw obstacle;
  const project = await loadProjectConfig(cwd, home);
  warnOfUnknownProviders(call, callers, project);
  const trusted = trustFor(call, request, cwd, parent);
  const usual = usualRights(call, parent?.settings, cwd);
  const profile: Profile =
    request.profile === undefined
      ? {}
      : findProfile(call, request.profile, { project, trusted, usual, asked: request.permissions });
  const parents = parent ? askedProvider(parent) : undefined;
  const named = request.agent ?? profile.provider ?? parents ?? project.default_provider;
  const asked = chooseProvider(named ?? config.default_provider, config, callers);
  const provider = actingFor(asked, caller.mockScript);
  const env = providerEnvironment(call.runtime, provider.name, callers);
  const chosen = buildSettings((name, { flag, from }) => {
    // A model, for example, means something only to the provider that it was chosen for.
    const perProvider = from.parent === "same provider";
    const applies = (owner = asked.name): boolean => !perProvider || owner === asked.name;
    return (
      request[flag.name] ??
      (from.profile && applies(profile.provider) ? profile[from.profile] : null) ??
      (from.parent && applies(parents) ? parent?.settings[name] : null) ??
      (from.config && Reflect.get(perProvider ? (config.providers[asked.name] ?? {}) : config, from.config))
    );
  });

  const ceiling = parent?.settings.permissions ?? "bypass";
  const permissions = request.permissions ?? lesser(chosen.permissions, ceiling);
  if (!request.permissions && profile.permissions && exceeds(profile.permissions, ceiling)) {
    warn(`The profile ${request.profile} asks for ${profile.permissions}, but a child gets no more than ${ceiling}.`);
  }

  if (request.keepProcesses && permissions !== "bypass") {
    const message = `--keep-processes needs bypass: under ${permissions}, nothing outlives its sandbox.`;
    throw new OrcrError("unsupported", message, { hint: "Add --permissions bypass, or start the process yourself." });
  }

  // It would run outside the sandbox, on files that the caller may have written.
  if (request.worktree && chosen.setup !== null && confined(caller))
    warn(`The setup command of the profile ${request.profile} is not run for a caller below bypass.`);

  const command = findCommand(provider, config, env);
  const settings: AgentSettings = {
    ...chosen,
    command: command ?? [],
    cwd,
    provider_home: homeOf(provider, env),
    ...(caller.mockScript && { mock_script: caller.mockScript, stands_for: asked.name }),
    standbys: [],
    permissions,
    own_permissions: request.permissions ?? profile.permissions ?? null,
    ...withFlags(call, withProfile(call, usual, profile), request),
    trust_project: trusted,
    setup: request.worktree && !confined(caller) ? chosen.setup : null,
    mcp_servers: Object.keys({ ...inheritedMcpServers(call), ...request.mcpServers }),
    max_iterations: Math.min(chosen.max_iterations, config.max_iterations),
    // With a timeout of 0, a profile lifts the parent's.
    timeout_ms: chosen.timeout_ms || null,
  };
  requireMayGrant(store, caller, settings);
  const budgetUsd = request.maxBudgetUsd ?? profile.max_budget_usd ?? null;
  const lack = command ? missingVariable(call.runtime, provider.name, callers) : notInstalled(provider, config);
  if (lack) return { provider: provider.name, host: "headless", settings, budgetUsd, obstacle: lack };
  checkConfinement(call, provider, settings, callers);
  const budgeted = isBudgeted(caller, request, budgetUsd);
  const wanted = request.host ?? config.host;
  const host = await hostFor(call, wanted, { provider, settings, env, budgeted, first });
  const agent = { provider: provider.name, host, settings };
  try {
    settings.standbys = await resolveStandbys(call, agent, { env: callers, budgeted, host: wanted, first });
  } catch (thrown) {
    if (thrown instanceof OrcrError) return { ...agent, budgetUsd, obstacle: thrown };
    throw thrown;
  }
  const worktreeSource = request.worktree ? await findSource(call, settings, env, request.base) : undefined;
  return { ...agent, budgetUsd, worktreeSource, obstacle };
}
