import { existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";

type Env = Record<string, string | undefined>;

export const VERSION = "0.8.2";
export const PROTOCOL = 20;

export interface Session {
  name: string;
  dir: string;
  socket: string;
  clientSocket: string;
  /** Where the stand-in keeps what tests look at. Unlike `dir`, it outlasts `session delete`. */
  records: string;
}

/** Ways to make the stand-in misbehave. They are in a file, since orcr passes a server none of a test's variables. */
export interface Switches {
  /** What `ping` and `api schema` claim. It also behaves as 0.8.0 does at 19, and as 0.9 does from 22. */
  protocol?: number;
  /** Methods, and commands such as `session list`, that are never answered. */
  hang?: string[];
  /** Methods that are refused, each with this error code. */
  refuse?: Record<string, string>;
  /** Methods that `api schema` leaves out. */
  dropFromSchema?: string[];
  /** `server` exits 1. */
  failToStart?: boolean;
  /** A server that has been told to stop goes on stopping. */
  slowToStop?: boolean;
  /** Every request comes too late for the server's first read. */
  lateRequests?: boolean;
}

export function configDir(env: Env) {
  return join(env.XDG_CONFIG_HOME || join(env.HOME as string, ".config"), "herdr");
}

export function sessionAt(env: Env, name: string): Session {
  if (!/^[\w.-]{1,64}$/.test(name) || /^\.\.?$/.test(name)) throw new Error(`invalid session name "${name}"`);
  const dir = name === "default" ? configDir(env) : join(configDir(env), "sessions", name);
  const sockets = { socket: join(dir, "herdr.sock"), clientSocket: join(dir, "herdr-client.sock") };
  return { name, dir, ...sockets, records: join(configDir(env), "stand-in", name) };
}

export interface Size {
  cols: number;
  rows: number;
}

/** The few settings that the stand-in has, from the user's config.toml. Their sections are not checked. */
export function readConfig(env: Env) {
  const file = env.HERDR_CONFIG_PATH ?? join(configDir(env), "config.toml");
  const text = existsSync(file) ? readFileSync(file, "utf8") : "";
  const setting = (name: string) => new RegExp(`^${name} *= *"?(\\w+)`, "m").exec(text)?.[1];
  const configured = { cols: Number(setting("headless_cols") ?? 120), rows: Number(setting("headless_rows") ?? 40) };
  return {
    headless: readSwitches(env).protocol === 19 ? { cols: 80, rows: 24 } : configured,
    notifies: (setting("delivery") ?? "off") !== "off",
    resumesAgents: setting("resume_agents_on_restore") !== "false",
  };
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
