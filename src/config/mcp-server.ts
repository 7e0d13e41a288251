import type { Environment } from "../os/environment.js";
import {
  type Fingerprint,
  findFingerprinted,
  fingerprintOf,
  isNamedSecret,
  isOrdinary,
  randomRuns,
  secretsWithin,
} from "../os/secrets/secrets.js";

/** The name of the MCP server that offers orcr's verbs. */
export const OWN_SERVER = "orcr";

export type McpServer =
  { command: string; args: string[]; env: Environment } | { url: string; headers: Record<string, string> };

/** Features that not every provider has. A server that uses one is reached through `src/processes/mcp-relay`. */
export interface RelaySettings {
  /** The server speaks the older HTTP+SSE transport. */
  sse?: true;
  /** A shell command that prints more headers, and the project folder that it runs in. */
  helper?: { command: string; cwd: string };
  /** Names, in which `*` stands for any text. */
  enabledTools?: string[];
  disabledTools?: string[];
}

export type AddedServer = McpServer & { relay?: RelaySettings };

const VARIABLE = /\$\{(\w+)(?::-([^}]*))?\}/g;
/** The start of a variable that a `headersHelper`'s own shell expands: any but orcr's placeholders for secrets. */
const SHELL_VARIABLE = /\$\{(?!MCP_\w+_SECRET_\d+\})/;
/** A longer value of a variable or header counts as a secret whatever its name, unless it is a word, path or URL. */
const LONGEST_SETTING = 9;

/** An MCP server's settings without its secrets, so that they can be stored, and filled in again later. */
export interface McpRecipe {
  /** It has `${NAME}` in place of each secret. */
  template: AddedServer;
  /** The secrets that were written out in the config, and so came from no variable. */
  literals: Fingerprint[];
  /** The config's file, which may still have them. */
  file: string | null;
  /** The dotenv file that the config names, which may have them too. */
  envFile?: string;
}

/** Fills in `${NAME}` and `${NAME:-default}`, so that a text means the same to every provider. */
export function fillText(text: string, env: Environment): string {
  return text.replace(
    VARIABLE,
    (whole, name: string, fallback?: string) => env[name] || (fallback ?? env[name] ?? whole),
  );
}

export function unsetVariables(text: string, env: Environment): string[] {
  const unset = [...text.matchAll(VARIABLE)].filter(([, name = "", fallback]) => (fallback ?? env[name]) === undefined);
  return unset.map(([, name = ""]) => name);
}

export function fillServer(server: AddedServer, env: Environment): AddedServer {
  return mapSettings(server, (text) => fillText(text, env));
}

/** Each string in the server's settings, with the name of its variable, header or flag. */
export function settingsOfServer(server: AddedServer): [name: string, value: string][] {
  const settings: [string, string][] = [];
  mapSettings(server, (text, name) => {
    settings.push([name, text]);
    return text;
  });
  return settings;
}

/** `written` is the server as its config has it, and `env` has the variables that fill it in. */
export function recipeOf(serverName: string, written: AddedServer, env: Environment, file: string | null): McpRecipe {
  const literals: Fingerprint[] = [];
  const takeOut = (text: string, value: string): string => {
    const name = `MCP_${serverName.toUpperCase().replaceAll("-", "_")}_SECRET_${literals.length + 1}`;
    // Every other piece is a variable.
    const pieces = text.split(/(\$\{\w+\})/);
    const without = pieces.map((piece, at) => (at % 2 ? piece : piece.replaceAll(value, () => `\${${name}}`))).join("");
    if (without !== text) literals.push(fingerprintOf({ name, value: asInJson(value) }));
    return without;
  };
  const template = mapSettings(written, (text, name, isValue) => {
    const filled = fillText(text, env);
    const secrets = suspects(filled, name, isValue);
    if (secrets.length === 0) return filled;
    const open = text.replace(VARIABLE, (whole, variable: string) =>
      env[variable] ? `\${${variable}}` : fillText(whole, env),
    );
    return secrets.reduce(takeOut, open);
  });
  return { template, literals, file };
}

/** Makes the server again with a caller's variables and the config files' contents, or names those that it lacks. */
export function followRecipe(
  { template, literals, file, envFile }: McpRecipe,
  env: Environment,
  configs: Record<string, string> = {},
): AddedServer | { unset: string[] } {
  // Only the very same text is taken from the file, so an agent gains nothing by having edited it.
  const sources = [JSON.stringify(env), configs[file ?? ""], configs[envFile ?? ""]].join("");
  const found = literals.flatMap((literal) => findFingerprinted(sources, literal) ?? []);
  const variables = { ...Object.fromEntries(found.map(({ name, value }) => [name, JSON.parse(`"${value}"`)])), ...env };
  const unset = settingsOfServer(template).flatMap(([, text]) => unsetVariables(text, variables));
  return unset.length > 0 ? { unset: [...new Set(unset)] } : fillServer(template, variables);
}

/** The parts of a setting that may be secret. A false positive costs little here, so it finds more than is redacted. */
function suspects(text: string, name: string, isValue: boolean): string[] {
  const within = secretsWithin(text);
  const isOpaque = isValue && text.length > LONGEST_SETTING && !isOrdinary(text) && !text.includes("://");
  const isWhole = within.length === 0 && (isOpaque || isNamedSecret(name, text));
  return [...(isWhole ? [text] : within), ...(isOrdinary(text) ? [] : randomRuns(text))];
}

/** `isValue` is set for a variable or a header. An argument is named by the flag before it. */
function mapSettings(server: AddedServer, map: (text: string, name: string, isValue: boolean) => string): AddedServer {
  const mapValues = (values: Environment): Environment =>
    Object.fromEntries(Object.entries(values).map(([name, text]) => [name, map(text, name, true)]));
  if ("url" in server) {
    const mapped = { ...server, url: map(server.url, "MCP_URL", false), headers: mapValues(server.headers) };
    const helper = server.relay?.helper;
    if (!helper) return mapped;
    const pieces = helper.command.split(SHELL_VARIABLE).map((piece) => map(piece, "MCP_COMMAND", false));
    return { ...mapped, relay: { ...server.relay, helper: { ...helper, command: pieces.join("${") } } };
  }
  const { command, args, env } = server;
  const flagBefore = (index: number): string => /^--([\w-]+)$/.exec(args[index - 1] ?? "")?.[1] ?? "MCP_ARGUMENT";
  return {
    ...server,
    command: map(command, "MCP_COMMAND", false),
    args: args.map((text, index) => map(text, text.startsWith("--") ? "MCP_ARGUMENT" : flagBefore(index), false)),
    env: mapValues(env),
  };
}

function asInJson(text: string): string {
  return JSON.stringify(text).slice(1, -1);
}
