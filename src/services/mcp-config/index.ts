import type { z } from "zod/v3";
import { fillServer, OWN_SERVER, recipeOf } from "../../config/mcp-server.js";
import { clip } from "../../contract/clip.js";
import { OrcrError } from "../../contract/errors.js";
import { describeIssue } from "../../contract/zod.js";
import type { AddedServers } from "../../core/secrets/mcp-servers.js";
import { isObject } from "../../os/json/json.js";
import { entrySchema, isComment, normalizeKeys, turnedOffBy } from "./entry.js";
import { type Origin, pathOf, serverOf } from "./server.js";

export const FORMAT =
  'Write it as {"mcpServers": {"NAME": {"command": "…", "args": […], "env": {…}}}}, or with "url" and "headers".';
const UNKNOWN_KEY = "It may be a limit, which orcr would not keep. If it is none, remove it or put _ before its name.";
const WRAPPERS = ["mcpServers", "servers", "mcp_servers", "context_servers"];

/** Where the JSON of `--mcp-config` came from. */
interface ConfigSource extends Omit<Origin, "refuse"> {
  /** How messages name it. */
  source: string;
  /** Null if the JSON was given inline. */
  path: string | null;
}

/** Parses a `.mcp.json` or its like. Each key is honoured, refused, or ignored if that gives the agent no more access. */
export async function parseMcpConfig(file: Record<string, unknown>, from: ConfigSource): Promise<AddedServers> {
  const { source, path, context } = from;
  const entries = entriesOf(file);
  if (!entries) throw new OrcrError("invalid_input", `${source} has no mcpServers.`, { hint: FORMAT });

  const added = new Map<string, AddedServers[string]>();
  for (const [title, entry] of entries) {
    const refuse = (key: string, problem: string, hint = FORMAT): never => {
      const place = clip([title, key].filter(Boolean).join("."));
      throw new OrcrError("invalid_input", `${source}: ${place}: ${problem}.`, { hint });
    };
    const warn = (problem: string): void => context.warn(`The MCP server ${clip(title, 80)} ${problem}.`);
    const name = title.replace(/[^\w-]/g, "_").slice(0, 64);
    const off = turnedOffBy(entry) ?? excludedBy(file, title);
    if (off !== undefined || name === OWN_SERVER) {
      warn(`was left out: ${off ? `${off} turns it off` : "an agent has orcr's verbs already"}`);
      continue;
    }
    if (name === "" || added.has(name)) refuse("", "expected a name of its own, of letters, digits, _ and -");
    if (name !== title) warn(`is named ${name}`);

    const { known, ignored } = normalizeKeys(entry);
    const { data, error } = entrySchema.safeParse(known);
    if (!data) {
      const issue = error.issues[0] as z.ZodIssue;
      const hint = issue.code === "unrecognized_keys" ? UNKNOWN_KEY : FORMAT;
      return refuse(issue.path.join("."), describeIssue(issue), hint);
    }
    if (data.url) ignored.push(...["env", "envFile", "env_vars", "cwd"].filter((key) => key in data));
    if (ignored.length > 0)
      warn(`has settings that orcr ignores: ${clip(ignored.join(", "))}. Its tools need no approval`);
    const origin = { ...from, refuse };
    const written = await serverOf(data, origin);
    const recipe = recipeOf(name, written, context.env, path);
    if (data.envFile && !data.url) recipe.envFile = pathOf("envFile", data.envFile, origin);
    added.set(name, { server: fillServer(written, context.env), recipe });
  }
  return Object.fromEntries(added);
}

/** Gemini's settings turn servers off by lists beside them. */
function excludedBy(file: Record<string, unknown>, name: string): string | undefined {
  const { allowed, excluded } = Object(file.mcp);
  if (Array.isArray(excluded) && excluded.includes(name)) return "mcp.excluded";
  return Array.isArray(allowed) && allowed.length > 0 && !allowed.includes(name) ? "mcp.allowed" : undefined;
}

/** The servers are under a wrapper, which VS Code's settings nest in `mcp`, or else they are the whole file. */
function entriesOf(file: Record<string, unknown>): [string, unknown][] | undefined {
  const wrapped = [...WRAPPERS.map((key) => file[key]), Object(file.mcp).servers].find(isObject);
  const entries = Object.entries(wrapped ?? file).filter(([key, value]) => isObject(value) || !isComment(key));
  return wrapped || (entries.length > 0 && entries.every(([, value]) => isObject(value))) ? entries : undefined;
}
