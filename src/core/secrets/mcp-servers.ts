import { rmSync } from "node:fs";
import { isDeepStrictEqual } from "node:util";
import { followRecipe, type McpRecipe } from "../../config/mcp-recipe.js";
import type { AddedServer } from "../../config/mcp-server.js";
import { OrcrError } from "../../contract/errors.js";
import type { Environment } from "../../os/environment.js";
import { writePrivateFile } from "../../os/files.js";
import type { Home } from "../../os/home.js";
import { readJsonFile } from "../../os/json.js";
import type { Call } from "../../services/runtime/call.js";
import type { AgentRow } from "../../store/agents.js";
import { nearestAgent } from "../rights/lineage.js";
import type { Tx } from "../transaction/tx.js";
import { amendEnvironment, findEnvironment } from "./environment.js";

// The servers that `--mcp-config` added. Their settings may hold secrets, so they are in the agent's environment file
// and go when it ends. What stays is a recipe for each, by which a revival or a fork makes them again.

export type AddedServers = Record<string, { server: AddedServer; recipe: McpRecipe }>;

/** Those of a live agent. */
export function savedMcpServers(home: Home, agent: AgentRow): Record<string, AddedServer> {
  if (agent.settings.mcp_servers.length === 0) return {};
  const saved = findEnvironment(home, agent.id)?.mcpServers;
  if (saved) return saved;
  throw gone(home.environmentFile(agent.id), agent, "Resume the agent with --recover, which writes it anew.");
}

/** Those that every agent which this caller starts will have. */
export function inheritedMcpServers({ runtime, caller, env }: Call): AddedServers {
  const agent = nearestAgent(runtime.store, caller.node);
  return agent ? addedServers(runtime, agent, env) : {};
}

/**
 * The agent's servers. Once it has ended they are those that its caller `offered` under the same names, or those that
 * a live ancestor handed down to it, or else they are made again with the variables in `env`.
 */
export function addedServers(
  { home, store }: Pick<Tx, "home" | "store">,
  agent: AgentRow,
  env: Environment,
  offered: AddedServers = {},
): AddedServers {
  if (agent.settings.mcp_servers.length === 0) return {};
  const recipes = recipesOf(home, agent.id);
  if (!recipes) throw gone(home.lastingFile("mcp", agent.id), agent, "Start a new agent, with --mcp-config.");
  const holders = [agent, ...store.nodes.ancestorsOf(agent)];
  const serverOf = (name: string, recipe: McpRecipe): AddedServer => {
    const held = holders
      .filter(({ id }) => isDeepStrictEqual(recipesOf(home, id)?.[name], recipe))
      .map(({ id }) => findEnvironment(home, id)?.mcpServers?.[name]);
    const made = held.find(Boolean) ?? followRecipe(recipe, env);
    if ("unset" in made) throw lacksSecrets(agent, name, recipe, made.unset);
    return made;
  };
  return Object.fromEntries(
    Object.entries(recipes).map(([name, recipe]) => [
      name,
      offered[name] ?? { server: serverOf(name, recipe), recipe },
    ]),
  );
}

/** The agent's environment file must be written by now. */
export function saveMcpServers(tx: Tx, id: string, added: AddedServers): void {
  const entries = Object.entries(added);
  if (entries.length === 0) return;
  const file = tx.home.lastingFile("mcp", id);
  const before = recipesOf(tx.home, id);
  writePrivateFile(file, JSON.stringify(Object.fromEntries(entries.map(([name, { recipe }]) => [name, recipe]))));
  tx.undos.push(() => (before ? writePrivateFile(file, JSON.stringify(before)) : rmSync(file, { force: true })));
  amendEnvironment(tx, id, () => ({
    mcpServers: Object.fromEntries(entries.map(([name, { server }]) => [name, server])),
  }));
}

function recipesOf(home: Home, id: string): Record<string, McpRecipe> | undefined {
  return readJsonFile(home.lastingFile("mcp", id)) as Record<string, McpRecipe> | undefined;
}

function gone(file: string, { path, settings }: AgentRow, hint: string): OrcrError {
  return new OrcrError("store_unavailable", `${file}, which holds the MCP servers of ${path}, is gone or damaged.`, {
    hint,
    details: { mcp_servers: settings.mcp_servers },
  });
}

function lacksSecrets({ path }: AgentRow, server: string, { template }: McpRecipe, variables: string[]): OrcrError {
  return new OrcrError(
    "invalid_state",
    `The secrets of the MCP server ${server} were deleted when ${path} ended, and this caller lacks ${variables.join(", ")}.`,
    {
      hint: `Repeat the call with ${variables.map((name) => `${name}=…`).join(" ")} in its environment. error.details.template shows what each is for.`,
      details: { server, variables, template },
    },
  );
}
