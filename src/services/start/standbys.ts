import { errorOf, OrcrError } from "../../contract/errors.js";
import { scriptVariables } from "../../contract/variables.js";
import type { HostName } from "../../contract/vocabulary.js";
import { onStandby } from "../../core/outages/fallback.js";
import { askedProvider, requireFit, type Subject } from "../../core/rights/support.js";
import { missingVariable, providerEnvironment } from "../../core/secrets/provider-variables.js";
import type { Environment } from "../../os/environment.js";
import { actingFor, chooseProvider, getProvider, installedCommand, kindOf } from "../../providers/registry.js";
import type { Provider } from "../../providers/shared/provider.js";
import { automaticHost } from "../../sessions/hosts.js";
import type { AgentSettings, Standby } from "../../store/agents.js";
import type { Call } from "../runtime/call.js";
import { checkConfinement } from "./confinement.js";
import { type FirstPrompt, requirePastable } from "./draft.js";
import { hostFor } from "./host.js";

const MOST_STANDBYS = 10;

interface StandbyNeeds {
  /** The agent's variables, without any provider's own. */
  env: Environment;
  budgeted: boolean;
  /** The host that was asked for. Left out, it is the agent's own. */
  host?: HostName | "auto";
  first?: FirstPrompt;
}

/** Readies each provider that the agent's `fallback` names, or refuses one that could not take over. */
export async function resolveStandbys(call: Call, agent: Subject, needs: StandbyNeeds): Promise<Standby[]> {
  const entries = [...new Set(agent.settings.fallback)].filter((entry) => entry !== "none");
  if (entries.length > MOST_STANDBYS) {
    const hint = `Name at most ${MOST_STANDBYS}.`;
    throw new OrcrError("invalid_input", `The fallback names ${entries.length} providers.`, { hint });
  }
  const standbys: Standby[] = [];
  for (const entry of entries) {
    // A model's name may have colons of its own.
    const [, name = "", model] = /^([^:]*)(?::(.+))?/s.exec(entry) ?? [];
    // One list in config serves agents of every provider, its own members included.
    if (name === askedProvider(agent) && (model ?? agent.settings.model) === agent.settings.model) continue;
    try {
      standbys.push(await resolveStandby(call, agent, name, model, needs));
    } catch (thrown) {
      if (!(thrown instanceof OrcrError)) throw thrown;
      const { message, hint, details } = thrown.failure;
      throw errorOf({
        ...thrown.failure,
        message: `The fallback ${entry} could not take over. ${message}`,
        hint: `${hint ?? ""} Or name another, or pass --fallback none.`.trim(),
        details: { ...details, fallback: entry },
      });
    }
  }
  return standbys;
}

/** The variables that say where the provider keeps its sessions. */
export function homeOf({ homeVariables }: Provider, env: Environment): AgentSettings["provider_home"] {
  return Object.fromEntries(["HOME", ...homeVariables].map((name) => [name, env[name] ?? null]));
}

async function resolveStandby(
  call: Call,
  agent: Subject,
  name: string,
  model: string | undefined,
  { budgeted, first, ...needs }: StandbyNeeds,
): Promise<Standby> {
  const { runtime } = call;
  const { config } = runtime;
  const { mock_script } = agent.settings;
  const named = chooseProvider(name, config, { ...needs.env, ...scriptVariables(mock_script) });
  const provider = actingFor(named, mock_script);
  const missing = missingVariable(runtime, provider.name, needs.env);
  if (missing) throw missing;
  const env = providerEnvironment(runtime, provider.name, needs.env);
  const configured = config.providers[name];
  const isAlike = kindOf(named) === kindOf(getProvider(askedProvider(agent), config));
  // What was asked of one account is asked of another. What config gives one, such as a local model, is its own.
  const asked = (value: string | null, key: "model" | "reasoning_effort"): string | null =>
    isAlike && value !== config.providers[askedProvider(agent)]?.[key] ? value : null;
  const own = {
    provider: provider.name,
    ...(mock_script && { stands_for: name }),
    command: installedCommand(provider, config, env),
    provider_home: homeOf(provider, env),
    model: model ?? configured?.model ?? asked(agent.settings.model, "model"),
    effort: configured?.reasoning_effort ?? asked(agent.settings.effort, "reasoning_effort"),
  };
  // Its settings are the same on every host.
  const { settings } = onStandby(agent, { ...own, host: agent.host });
  const wanted = needs.host ?? (agent.host === automaticHost(config, env) ? "auto" : agent.host);
  const host = await hostFor(call, wanted, { provider, settings, env, budgeted, first });
  const standby: Subject = { provider: provider.name, host, settings };
  requireFit(runtime, standby, { budget: budgeted, images: Boolean(first?.images?.length) });
  requirePastable(runtime, standby, first?.prompt ?? "");
  checkConfinement(call, provider, settings, needs.env);
  return { ...own, host };
}
