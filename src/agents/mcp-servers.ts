import { join } from "node:path";
import { readOwnFile, writePrivateFile } from "../os/files.js";
import type { Home } from "../os/home.js";
import type { McpServer } from "../providers/session.js";
import type { NodeRow } from "../store/nodes.js";

// The servers that `--mcp-config` added. Their settings may hold secrets, so they stay out of the store.

export function savedMcpServers(home: Home, node: NodeRow | null): Record<string, McpServer> {
  return JSON.parse((node && readOwnFile(fileOf(home, node))) ?? "{}");
}

export function saveMcpServers(home: Home, node: NodeRow, servers: Record<string, McpServer>): void {
  if (Object.keys(servers).length > 0) writePrivateFile(fileOf(home, node), JSON.stringify(servers));
}

function fileOf(home: Home, node: NodeRow): string {
  return join(home.dataDir(node), ".mcp-servers.json");
}
