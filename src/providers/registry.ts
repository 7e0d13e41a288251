import { existsSync } from "node:fs";
import { isAbsolute } from "node:path";
import type { Config } from "../config/defaults.js";
import { OrcrError } from "../contract/errors.js";
import { choiceHint } from "../contract/suggest.js";
import { CHANNEL_VARIABLE, SANDBOX_VARIABLE } from "../contract/variables.js";
import type { Environment } from "../os/environment.js";
import { findProgram } from "../os/executable.js";
import { customAcpProvider } from "./acp/index.js";
import { claude } from "./claude/index.js";
import { codex } from "./codex/index.js";
import { copilot } from "./copilot/index.js";
import { cursor } from "./cursor/index.js";
import { gemini } from "./gemini/index.js";
import { mock } from "./mock/index.js";
import { opencode, opencode2 } from "./opencode/index.js";
import { qwen } from "./qwen/index.js";
import type { Provider } from "./shared/provider.js";
import type { Launch } from "./shared/session.js";

/** With no provider named, the first of these that is installed is used. */
export const BUILT_IN_PROVIDERS: Provider[] = [claude, codex, cursor, gemini, opencode, opencode2, copilot, qwen];

/** The providers that a new agent may use. The mock is among them only under ORCR_ALLOW_MOCK_PROVIDER. */
export function offeredProviders(config: Config, env: Environment): Provider[] {
  return knownProviders(config).filter((one) => kindOf(one) !== mock.name || env.ORCR_ALLOW_MOCK_PROVIDER === "1");
}

/** Those that a report may list and ask about themselves. Under a mock script there is only the mock. */
export function actingProviders(config: Config, env: Environment): Provider[] {
  return env.ORCR_MOCK_SCRIPT ? [mock] : offeredProviders(config, env);
}

/** The provider that does the work of the one that was asked for. */
export function actingFor(asked: Provider, mockScript: string | undefined): Provider {
  return mockScript === undefined ? asked : mock;
}

/** Looks up the provider of an existing agent, and throws if it has been removed from config. */
export function getProvider(name: string, config: Config): Provider {
  const provider = findProvider(name, config);
  if (provider) return provider;
  throw new OrcrError("integration_missing", `The provider ${name} is no longer in config.`, {
    hint: `Put providers.${name} back in $ORCR_HOME/config.json.`,
  });
}

export function findProvider(name: string | undefined, config: Config): Provider | undefined {
  return knownProviders(config).find((known) => known.name === name);
}

/** The name of the program that it drives, which is its own unless config derives it from another. */
export function kindOf(provider: Provider): string {
  return provider.extends ?? provider.name;
}

export function chooseProvider(name: string | undefined, config: Config, env: Environment): Provider {
  const offered = offeredProviders(config, env);
  const provider = offered.find((one) => (name === undefined ? findCommand(one, config, env) : one.name === name));
  if (provider) return provider;
  const names = offered.map((one) => one.name);
  if (name === undefined) {
    throw new OrcrError("integration_missing", `No agent CLI is installed; orcr looked for ${names.join(", ")}.`, {
      hint: offered[0]?.installHint,
      details: { providers: names },
    });
  }
  const base = config.providers[name]?.extends;
  const why = base === undefined ? "" : `, since it extends "${base}", which is none that can be extended`;
  const choices = offered.flatMap((one) => (base !== undefined && one.extends ? [] : one.name));
  const missing = base ?? name;
  throw new OrcrError("invalid_input", `There is no provider named "${name}"${why}.`, {
    hint: missing === mock.name ? "Set ORCR_ALLOW_MOCK_PROVIDER=1 to use the mock." : choiceHint(missing, choices),
    details: { providers: names },
  });
}

/** The provider's command with its program as an absolute path, or null if it is not installed. */
export function findCommand(provider: Provider, config: Config, env: Environment): string[] | null {
  return findProgram(commandOf(provider, config), env);
}

export function installedCommand(provider: Provider, config: Config, env: Environment): string[] {
  const command = findCommand(provider, config, env);
  if (command) return command;
  throw notInstalled(provider, config);
}

export function notInstalled(provider: Provider, config: Config): OrcrError {
  const [program] = commandOf(provider, config);
  const configured = config.providers[provider.name]?.command !== undefined;
  return new OrcrError("integration_missing", `${provider.name} is not installed: no program "${program}" was found.`, {
    hint: configured ? `Mend providers.${provider.name}.command in $ORCR_HOME/config.json.` : provider.installHint,
    details: { provider: provider.name, program },
  });
}

/** The command that an agent started with or, once an upgrade has moved that, the one that is installed now. */
export function keptCommand(name: string, kept: string[], config: Config, env: Environment): string[] {
  // An agent that was imported before its provider was installed has none.
  if (kept.length > 0 && kept.filter(isAbsolute).every(existsSync)) return kept;
  return findCommand(getProvider(name, config), config, env) ?? kept;
}

/** Throws if the cwd or the program is gone. `spawn` would fail with the same ENOENT for both. */
export function requireLaunchPaths(provider: Provider, { cwd, command: [program = ""] }: Launch): void {
  if (!existsSync(cwd)) {
    throw new OrcrError("agent_failed", `The agent's working directory ${cwd} is gone.`, {
      hint: "Create it again, then resume the agent with --recover.",
    });
  }
  if (!existsSync(program)) {
    throw new OrcrError("integration_missing", `${provider.name} is no longer at ${program}.`, {
      hint: provider.installHint,
    });
  }
}

export function isSandboxed(env: Environment): boolean {
  const markers = BUILT_IN_PROVIDERS.flatMap((provider) => provider.sandboxMarkers ?? []);
  return [SANDBOX_VARIABLE, CHANNEL_VARIABLE, ...markers].some((marker) => env[marker]);
}

function commandOf(provider: Provider, config: Config): string[] {
  const [own, base] = [config.providers[provider.name], config.providers[kindOf(provider)]];
  return [own?.command ?? base?.command ?? provider.command, own?.args ?? []].flat();
}

/** Every provider, the mock included. One that config defines replaces a built-in provider of the same name. */
function knownProviders(config: Config): Provider[] {
  const custom = Object.entries(config.providers).flatMap(([name, { acp }]) =>
    acp ? customAcpProvider(name, acp) : [],
  );
  const bases = new Map([...BUILT_IN_PROVIDERS, ...custom, mock].map((provider) => [provider.name, provider]));
  const known = new Map(bases);
  for (const [name, entry] of Object.entries(config.providers)) {
    const base = entry.extends === undefined ? undefined : bases.get(entry.extends);
    if (base) known.set(name, { ...base, name, extends: base.name });
    else if (entry.extends !== undefined) known.delete(name);
  }
  return [...known.values()];
}
