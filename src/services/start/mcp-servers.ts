import { readFileSync } from "node:fs";
import { nearestAgent } from "../../core/rights/lineage.js";
import { type AddedServers, addedServers, recipesOf } from "../../core/secrets/mcp-servers.js";
import { isSpecialFile } from "../../os/files.js";
import type { StoreReader } from "../../store/store.js";
import type { Call } from "../runtime/call.js";

/** Those that every agent which this caller starts will have. */
export function inheritedMcpServers({ runtime: { store }, caller, env }: Call): AddedServers {
  const agent = nearestAgent(store, caller.node);
  return agent ? addedServers(store, agent, { env, configs: readMcpConfigs(store, agent.id) }) : {};
}

/** The files that the agent's MCP servers were read from, by path. They may still hold secrets that it needs again. */
export function readMcpConfigs(store: StoreReader, agentId: string): Record<string, string> {
  const recipes = Object.values(recipesOf(store, agentId) ?? {}).filter(({ literals }) => literals.length > 0);
  const paths = recipes.flatMap(({ file, envFile }) => [file ?? [], envFile ?? []].flat());
  return Object.fromEntries(paths.map((path) => [path, readIfPlain(path)]));
}

/** Empty for a file that is gone, or that was a pipe. */
function readIfPlain(file: string): string {
  try {
    return isSpecialFile(file) ? "" : readFileSync(file, "utf8");
  } catch {
    return "";
  }
}
