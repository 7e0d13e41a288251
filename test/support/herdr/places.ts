import { existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";

type Env = Record<string, string | undefined>;

export const VERSION = "0.8.2";
export const PROTOCOL = 20;

export interface Session {
  name: string;
  dir: string;
  socket: string;
}

/** Ways to make the stand-in misbehave. They are in a file, since orcr passes a server none of a test's variables. */
export interface Switches {
  /** What `ping` and `api schema` claim. */
  protocol?: number;
  /** Methods, and commands such as `session list`, that are never answered. */
  hang?: string[];
  /** Methods that are refused, each with this error code. */
  refuse?: Record<string, string>;
  /** Methods that `api schema` leaves out. */
  dropFromSchema?: string[];
  /** `server` exits 1. */
  failToStart?: boolean;
}

export function configDir(env: Env) {
  return join(env.XDG_CONFIG_HOME || join(env.HOME as string, ".config"), "herdr");
}

export function sessionAt(env: Env, name: string): Session {
  if (!/^[\w.-]{1,64}$/.test(name) || /^\.\.?$/.test(name)) throw new Error(`invalid session name "${name}"`);
  const dir = name === "default" ? configDir(env) : join(configDir(env), "sessions", name);
  return { name, dir, socket: join(dir, "herdr.sock") };
}

/** Takes effect at once, in running servers too. `env` is the one that orcr runs in. */
export function setSwitches(env: Env, switches: Switches) {
  mkdirSync(configDir(env), { recursive: true });
  writeJson(join(configDir(env), "stand-in.json"), switches);
}

export function readSwitches(env: Env): Switches {
  return readJson(join(configDir(env), "stand-in.json")) ?? {};
}

export function readJson(file: string) {
  return existsSync(file) ? JSON.parse(readFileSync(file, "utf8")) : undefined;
}

export function writeJson(file: string, value: unknown) {
  writeFileSync(`${file}.new`, JSON.stringify(value));
  renameSync(`${file}.new`, file);
}
