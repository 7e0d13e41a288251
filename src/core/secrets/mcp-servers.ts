import { isDeepStrictEqual } from "node:util";
import { type AddedServer, followRecipe, type McpRecipe } from "../../config/mcp-server.js";
import { OrcrError } from "../../contract/errors.js";
import type { Environment } from "../../os/environment.js";
import { parseJson } from "../../os/json/json.js";
import type { AgentRow } from "../../store/agents.js";
import type { StoreReader } from "../../store/store.js";
import { vaultFile } from "../../store/vault.js";
import type { Tx } from "../transaction/tx.js";
import { amendEnvironment, findEnvironment } from "./environment.js";

// The servers that `--mcp-config` added. Their settings may hold secrets, so they are in the agent's environment file
// and go when it ends. What stays is a recipe for each, by which a revival or a fork makes them again.

export type AddedServers = Record<string, { server: AddedServer; recipe: McpRecipe }>;

/** Those of a live agent. */
export function savedMcpServers(store: StoreReader, agent: AgentRow): Record<string, AddedServer> {
  if (agent.settings.mcp_servers.length === 0) return {};
  const saved = findEnvironment(store, agent.id)?.mcpServers;
  if (saved) return saved;
  throw gone(store.vault.pathOf(agent.id), agent, "Resume the agent with --recover, which writes it anew.");
}

/**
 * The agent's servers. Once it has ended they are those that its caller `offered` under the same names, or those that
 * a live ancestor handed down to it, or else they are made again from the variables in `env` and the files in `configs`.
 */
export function addedServers(
  store: StoreReader,
  agent: AgentRow,
  { env, configs, offered = {} }: { env: Environment; configs: Record<string, string>; offered?: AddedServers },
): AddedServers {
  if (agent.settings.mcp_servers.length === 0) return {};
  const recipes = recipesOf(store, agent.id);
  if (!recipes)
    throw gone(store.vault.pathOf(vaultFile("mcp", agent.id)), agent, "Start a new agent, with --mcp-config.");
  const holders = [agent, ...store.nodes.ancestorsOf(agent)];
  const serverOf = (name: string, recipe: McpRecipe): AddedServer => {
    const held = holders
      .filter(({ id }) => isDeepStrictEqual(recipesOf(store, id)?.[name], recipe))
      .map(({ id }) => findEnvironment(store, id)?.mcpServers?.[name]);
    const made = held.find(Boolean) ?? followRecipe(recipe, env, configs);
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
  tx.store.vault.write(
    vaultFile("mcp", id),
    JSON.stringify(Object.fromEntries(entries.map(([name, { recipe }]) => [name, recipe]))),
  );
  amendEnvironment(tx, id, () => ({
    mcpServers: Object.fromEntries(entries.map(([name, { server }]) => [name, server])),
  }));
}

export function recipesOf({ vault }: StoreReader, id: string): Record<string, McpRecipe> | undefined {
  return parseJson(vault.read(vaultFile("mcp", id)) ?? "") as Record<string, McpRecipe> | undefined;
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
