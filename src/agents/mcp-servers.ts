import { join } from "node:path";
import { readOwnFile, writePrivateFile } from "../os/files.js";
import type { Home } from "../os/home.js";
import type { McpServer } from "../providers/session.js";
import type { NodeRow } from "../store/nodes.js";
import type { Call } from "./call.js";
import { nearestAgent } from "./rights.js";

// The servers that `--mcp-config` added. Their settings may hold secrets, so only their names are in the store.

export function savedMcpServers(home: Home, node: NodeRow | null): Record<string, McpServer> {
  return JSON.parse((node && readOwnFile(fileOf(home, node))) ?? "{}");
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
