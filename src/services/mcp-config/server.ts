import { resolve } from "node:path";
import { type AddedServer, fillText, type RelaySettings, unsetVariables } from "../../config/mcp-server.js";
import type { Environment } from "../../os/environment.js";
import { isDirectory } from "../../os/files.js";
import type { Surroundings } from "../runtime/call.js";
import type { Entry } from "./entry.js";

const ROOT_VARIABLE = /\$\{(workspaceFolder|workspaceRoot|CLAUDE_PROJECT_DIR|CLAUDE_PLUGIN_ROOT)\}/g;
/** An editor would ask its user for the value. */
const ASKED_VARIABLE = /\$\{(input:|command:|config:|user_config\.)[^}]*\}/;
/** Not every provider can start a server in a folder. The shell gets its words as arguments, and reads none as code. */
const IN_FOLDER = 'cd "$0" && exec "$@"';

/** Where an entry was written. */
export interface Origin {
  /** The project's folder, which relative paths start from. */
  root: string;
  context: Pick<Surroundings, "env" | "warn">;
  readEnvFile(path: string): Promise<Environment>;
  /** `key` is the path to the fault within the entry. */
  refuse(key: string, problem: string): never;
}

/** The server that an entry describes, with its `${NAME}` not yet filled in. */
export async function serverOf(entry: Entry, origin: Origin): Promise<AddedServer> {
  const { type = "", command, args, url, headers = {}, headersHelper, enabledTools, disabledTools } = entry;
  const isLocal = ["stdio", "local"].includes(type);
  const relay: RelaySettings = {
    ...(enabledTools && !enabledTools.includes("*") && { enabledTools }),
    ...(disabledTools?.length && { disabledTools }),
  };
  let server: AddedServer;
  if (command && !url && !headersHelper && Object.keys(headers).length === 0) {
    server = await localServer([command].flat(), entry, origin);
  } else if (url && !command && !args?.length && !isLocal) {
    server = remoteServer(url, entry, origin);
    const path = new URL(fillText(server.url, origin.context.env)).pathname;
    if (type === "sse" || (type === "" && /\/sse\/?$/.test(path))) relay.sse = true;
    if (headersHelper) relay.helper = { command: headersHelper, cwd: origin.root };
  } else {
    origin.refuse("", "expected either command, args and env, or url and headers");
  }
  return Object.keys(relay).length > 0 ? { ...server, relay } : server;
}

async function localServer([program = "", ...first]: string[], entry: Entry, origin: Origin): Promise<AddedServer> {
  const { context } = origin;
  const command = normalize("command", program, origin);
  if (fillText(command, context.env) === "") origin.refuse("command", "expected a command");
  const args = [...first, ...(entry.args ?? [])].map((text, at) => normalize(`args.${at}`, text, origin));
  const passed = entry.env_vars?.filter((name) => context.env[name] !== undefined).map((name) => [name, `\${${name}}`]);
  const env = {
    ...(entry.envFile && (await origin.readEnvFile(pathOf("envFile", entry.envFile, origin)))),
    ...Object.fromEntries(passed ?? []),
    ...normalizeAll("env", entry.env, origin),
  };
  if (!entry.cwd) return { command, args, env };
  const cwd = pathOf("cwd", entry.cwd, origin);
  if (!isDirectory(cwd)) origin.refuse("cwd", `${cwd} is no folder`);
  return { command: "/bin/sh", args: ["-c", IN_FOLDER, cwd, command, ...args], env };
}

function remoteServer(written: string, entry: Entry, origin: Origin): Extract<AddedServer, { url: string }> {
  const { env } = origin.context;
  const url = normalize("url", written, origin);
  if (!URL.canParse(fillText(url, env))) origin.refuse("url", "expected a URL");
  const fromVariables = Object.entries(entry.env_http_headers ?? {}).filter(([, name]) => env[name]);
  const headers = {
    ...entry.headers,
    ...Object.fromEntries(fromVariables.map(([header, name]) => [header, `\${${name}}`])),
    ...(entry.bearer_token_env_var && { Authorization: `Bearer \${${entry.bearer_token_env_var}}` }),
  };
  return { url, headers: normalizeAll("headers", headers, origin) };
}

/** Rewrites editors' variables, such as `${env:NAME}`, as `${NAME}`, and refuses one that is not set. */
function normalize(key: string, written: string, { root, context: { env }, refuse }: Origin): string {
  const [asked] = ASKED_VARIABLE.exec(written) ?? [];
  if (asked) refuse(key, `there is nobody to ask for ${asked}. Put a variable in its place`);
  const text = written
    .replace(/\$\{env:(\w+)\}/g, (_, name: string) => `\${${name}}`)
    .replaceAll(`\${userHome}`, () => `\${HOME}`)
    .replace(ROOT_VARIABLE, (whole, name: string) => (env[name] ? whole : root));
  const [unset] = unsetVariables(text, env);
  return unset === undefined ? text : refuse(key, `the variable ${unset} is not set`);
}

function normalizeAll(key: string, values: Environment | undefined, origin: Origin): Environment {
  const entries = Object.entries(values ?? {});
  return Object.fromEntries(entries.map(([name, text]) => [name, normalize(`${key}.${name}`, text, origin)]));
}

export function pathOf(key: string, written: string, origin: Origin): string {
  const withHome = written.replace(/^~(?=\/|$)/, () => `\${HOME}`);
  return resolve(origin.root, fillText(normalize(key, withHome, origin), origin.context.env));
}
