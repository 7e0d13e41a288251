import { type Environment, expandHome } from "../os/environment.js";
import { isOrdinary, secretVariables } from "../os/secrets/secrets.js";
import type { ConfigFile } from "./schema.js";

// `providers.NAME.env` in config, which may hold keys.

/** Null unsets a variable. */
export type ProviderVariables = Record<string, string | null>;

const REFERENCE = /\$\{(\w+)\}/g;

/** A name that the variables refer to, and that `env` lacks. */
export function unsetReference(env: Environment, variables: ProviderVariables = {}): string | undefined {
  const names = Object.values(withoutNulls(variables)).flatMap((value) =>
    [...value.matchAll(REFERENCE)].map(([, name = ""]) => name),
  );
  return names.find((name) => !env[name]);
}

export function withVariables(env: Environment, variables: ProviderVariables = {}): Environment {
  const fill = (value: string): string => expandHome(value, env).replace(REFERENCE, (_, name) => env[name] ?? "");
  const filled = Object.entries(variables).map(([name, value]) => [name, value && fill(value)]);
  return withoutNulls({ ...env, ...Object.fromEntries(filled) });
}

export function withoutNulls(variables: ProviderVariables): Environment {
  return Object.fromEntries(Object.entries(variables).filter((entry): entry is [string, string] => entry[1] !== null));
}

/** The variables that hold a secret, by provider. */
export function secretsByProvider({ providers = {} }: ConfigFile): Record<string, Environment> {
  const entries = Object.entries(providers).flatMap(([provider, { env = {} }]) => {
    const names = secretVariables(withoutNulls(env)).filter((name) => !isPointer(env[name] ?? ""));
    return names.length === 0 ? [] : [[provider, Object.fromEntries(names.map((name) => [name, env[name]]))]];
  });
  return Object.fromEntries(entries);
}

/** Whether the value only names another variable, or a file. */
function isPointer(value: string): boolean {
  return /^\$\{\w+\}$/.test(value) || (/^~?\//.test(value) && isOrdinary(value));
}

/** The config with `[NAME]` in place of each of those, as it is shown and as the store keeps it. */
export function maskSecrets(config: ConfigFile): ConfigFile {
  const masked = structuredClone(config);
  for (const [provider, secrets] of Object.entries(secretsByProvider(config)))
    for (const name of Object.keys(secrets))
      Object.assign(masked.providers?.[provider]?.env ?? {}, { [name]: `[${name}]` });
  return masked;
}

export function hasMaskedSecrets({ providers = {} }: ConfigFile): boolean {
  return Object.values(providers).some(({ env = {} }) => Object.keys(env).some((name) => env[name] === `[${name}]`));
}
