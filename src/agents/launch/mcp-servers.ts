import { join } from "node:path";
import { OrcrError } from "../../contract/errors.js";
import { writePrivateFile } from "../../os/files.js";
import type { Home } from "../../os/home.js";
import { readJsonFile } from "../../os/json.js";
import type { McpServer } from "../../providers/session.js";
import type { AgentRow } from "../../store/agents.js";
import type { NodeRow } from "../../store/nodes.js";
import type { Call } from "../call.js";
import { nearestAgent } from "../lineage.js";

// The servers that `--mcp-config` added. Their settings may hold secrets, so only their names are in the store.

export function savedMcpServers(home: Home, agent: AgentRow | null): Record<string, McpServer> {
  if (!agent?.settings.mcp_servers.length) return {};
  const file = fileOf(home, agent);
  const saved = readJsonFile(file);
  if (saved) return saved as Record<string, McpServer>;
  throw new OrcrError(
    "store_unavailable",
    `${file}, which holds the MCP servers of ${agent.path}, is gone or damaged.`,
    {
      hint: "Start a new agent, with --mcp-config.",
      details: { mcp_servers: agent.settings.mcp_servers },
    },
  );
}

/** Those that every agent which this caller starts will have. */
export function inheritedMcpServers({ runtime, caller }: Call): Record<string, McpServer> {
  return savedMcpServers(runtime.home, nearestAgent(runtime.store, caller.node));
}

export function saveMcpServers(home: Home, node: NodeRow, servers: Record<string, McpServer>): void {
  if (Object.keys(servers).length > 0) writePrivateFile(fileOf(home, node), JSON.stringify(servers));
}

function fileOf(home: Home, node: NodeRow): string {
  return join(home.dataDir(node), ".mcp-servers.json");
}
