import {
  hasMaskedSecrets,
  maskSecrets,
  type ProviderVariables,
  secretsByProvider,
  unsetReference,
  withoutNulls,
  withVariables,
} from "../../config/provider-variables.js";
import type { ConfigFile } from "../../config/schema.js";
import { OrcrError } from "../../contract/errors.js";
import type { Environment } from "../../os/environment.js";
import { parseJson } from "../../os/json/json.js";
import type { AgentRow } from "../../store/agents.js";
import type { NodeRow } from "../../store/nodes.js";
import type { StoreReader } from "../../store/store.js";
import type { ReadContext, Tx } from "../transaction/tx.js";
import { savedVariables } from "./environment.js";

// The store's copy of config has its providers' secrets masked, and the vault has them.

const FILE = "providers";

export function saveConfig({ store }: Tx, { config }: { config: ConfigFile }): void {
  const secrets = secretsByProvider(config);
  store.meta.set("config", maskSecrets(config));
  if (Object.keys(secrets).length > 0) store.vault.write(FILE, JSON.stringify(secrets));
  else if (store.vault.read(FILE) !== null) store.vault.remove(FILE);
}

export function isConfigSaved(store: StoreReader, config: ConfigFile): boolean {
  const saved = [store.meta.get("config") ?? {}, providerSecrets(store)];
  return JSON.stringify([maskSecrets(config), secretsByProvider(config)]) === JSON.stringify(saved);
}

/** By provider. */
function providerSecrets({ meta, vault }: StoreReader): Record<string, Environment> {
  if (!hasMaskedSecrets(meta.get("config") ?? {})) return {};
  return (parseJson(vault.read(FILE) ?? "{}") ?? {}) as Record<string, Environment>;
}

function unmasked(store: StoreReader, provider: string, variables: ProviderVariables): ProviderVariables {
  return { ...variables, ...providerSecrets(store)[provider] };
}

/** Every variable that config gives any provider, filled in from `env`. */
export function configuredVariables(store: StoreReader, env: Environment): [name: string, value: string][] {
  return Object.entries(store.meta.get("config")?.providers ?? {}).flatMap(([provider, { env: masked }]) => {
    const filled = masked ? withVariables(env, unmasked(store, provider, masked)) : {};
    return Object.entries(filled).filter(([name]) => masked && name in masked);
  });
}

/** Without it the provider might send another of the caller's keys to its endpoint. */
export function missingVariable({ store, config }: ReadContext, provider: string, env: Environment): OrcrError | null {
  const variables = config.providers[provider]?.env;
  const name = variables && unsetReference(env, unmasked(store, provider, variables));
  if (name === undefined) return null;
  return new OrcrError("invalid_input", `providers.${provider}.env in config refers to ${name}, which is not set.`, {
    hint: `Repeat the call with ${name} in its environment.`,
    details: { provider, variable: name },
  });
}

/** A caller's variables, under those that config gives the provider. */
export function providerEnvironment({ store, config }: ReadContext, provider: string, env: Environment): Environment {
  const variables = config.providers[provider]?.env;
  return variables ? withVariables(env, unmasked(store, provider, variables)) : env;
}

/** The same for an agent, with the variables that locate its sessions as they were when it was created. */
export function agentEnvironment(
  context: ReadContext,
  { provider, settings }: AgentRow,
  env: Environment,
): Environment {
  return withoutNulls({ ...providerEnvironment(context, provider, env), ...settings.provider_home });
}

/** A calling agent's variables as it was given them, so that its provider's account never passes to another provider. */
export function withoutProviderVariables(
  { store, config }: ReadContext,
  caller: NodeRow | null,
  env: Environment,
): Environment {
  const agent = caller && store.agents.find(caller.id);
  const names = Object.keys((agent && config.providers[agent.provider]?.env) ?? {});
  if (!agent || names.length === 0) return env;
  const given = savedVariables(store, agent.id);
  return withoutNulls({ ...env, ...Object.fromEntries(names.map((name) => [name, given[name] ?? null])) });
}
