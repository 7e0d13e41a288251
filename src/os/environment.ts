import { homedir } from "node:os";

export type Environment = Record<string, string>;

export function filterEnvironment(env: Environment, keep: (name: string) => boolean): Environment {
  return Object.fromEntries(Object.entries(env).filter(([name]) => keep(name)));
}

/** Only entry points call this. Everything else is handed an environment. */
export function processEnvironment(): Environment {
  return { ...process.env } as Environment;
}

export function userHome(env: Environment): string {
  return env.HOME || homedir();
}

/** Fills in a leading `~`, as a shell would have. */
export function expandHome(path: string, env: Environment): string {
  return path.replace(/^~(?=\/|$)/, () => userHome(env));
}
