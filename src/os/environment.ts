export type Environment = Record<string, string>;

/** Set on orcr's own processes. Its value names the process, and stopping an agent's tools passes over it. */
export const ROLE_VARIABLE = "ORCR_ROLE";

export function filterEnvironment(env: Environment, keep: (name: string) => boolean): Environment {
  return Object.fromEntries(Object.entries(env).filter(([name]) => keep(name)));
}

/** Only entry points call this. Everything else is handed an environment. */
export function processEnvironment(): Environment {
  return { ...process.env } as Environment;
}
