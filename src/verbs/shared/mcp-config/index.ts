import { dirname } from "node:path";
import { z } from "zod/v3";
import { fillServer, recipeOf } from "../../../config/mcp-recipe.js";
import { OWN_SERVER } from "../../../config/mcp-server.js";
import { clip } from "../../../contract/clip.js";
import { OrcrError } from "../../../contract/errors.js";
import { describeIssue } from "../../../contract/zod.js";
import type { AddedServers } from "../../../core/secrets/mcp-servers.js";
import { isSpecialFile } from "../../../os/files.js";
import { isObject } from "../../../os/json.js";
import { type jsonArgument, namesFile, readJsonArgument } from "../json-argument.js";
import { userPath } from "../user-files.js";
import type { Context } from "../verb.js";
import { entrySchema, isComment, sortKeys, turnedOffBy } from "./entry.js";
import { pathOf, serverOf } from "./server.js";

const FORMAT =
  'Write it as {"mcpServers": {"NAME": {"command": "…", "args": […], "env": {…}}}}, or with "url" and "headers".';
const UNKNOWN_KEY = "It may be a limit, which orcr would not keep. If it is none, remove it or put _ before its name.";
const WRAPPERS = ["mcpServers", "servers", "mcp_servers", "context_servers"];
/** The folders in a project where editors keep such a file. */
const EDITOR_FOLDER = /\/\.(vscode|cursor|roo|gemini|claude|zed|amazonq|kiro\/settings)$/;

/** Reads `--mcp-config`, a `.mcp.json` or its like. A key is honoured, or ignored where that allows an agent no more. */
export async function readMcpConfig(given: z.output<typeof jsonArgument>, context: Context): Promise<AddedServers> {
  const file = await readJsonArgument("--mcp-config", given, z.record(z.unknown()).describe(FORMAT), context);
  const path = namesFile(given) ? userPath(given, context) : null;
  const isInProject = path !== null && given !== "-" && !path.startsWith("/dev/") && !isSpecialFile(path);
  const root = isInProject ? dirname(path).replace(EDITOR_FOLDER, "") : context.cwd();
  const source = path === null ? "--mcp-config" : `--mcp-config in ${given}`;
  const entries = entriesOf(file);
  if (!entries) throw new OrcrError("invalid_input", `${source} has no mcpServers.`, { hint: FORMAT });

  const added = new Map<string, AddedServers[string]>();
  for (const [title, entry] of entries) {
    const refuse = (key: string, problem: string, hint = FORMAT): never => {
      const place = clip([title, key].filter(Boolean).join("."));
      throw new OrcrError("invalid_input", `${source}: ${place}: ${problem}.`, { hint });
    };
    const warn = (news: string): void => context.warn(`The MCP server ${clip(title, 80)} ${news}.`);
    const name = title.replace(/[^\w-]/g, "_").slice(0, 64);
    const off = turnedOffBy(entry) ?? excludedBy(file, title);
    if (off !== undefined || name === OWN_SERVER) {
      warn(`was left out: ${off ? `${off} turns it off` : "an agent has orcr's verbs already"}`);
      continue;
    }
    if (name === "" || added.has(name)) refuse("", "expected a name of its own, of letters, digits, _ and -");
    if (name !== title) warn(`is named ${name}`);

    const { known, ignored } = sortKeys(entry);
    const { data, error } = entrySchema.safeParse(known);
    if (!data) {
      const issue = error.issues[0] as z.ZodIssue;
      return refuse(
        issue.path.join("."),
        describeIssue(issue),
        issue.code === "unrecognized_keys" ? UNKNOWN_KEY : FORMAT,
      );
    }
    if (data.url) ignored.push(...["env", "envFile", "env_vars", "cwd"].filter((key) => key in data));
    if (ignored.length > 0)
      warn(`has settings that orcr ignores: ${clip(ignored.join(", "))}. Its tools need no approval`);
    const origin = { root, context, refuse };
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
