import { rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { type McpServer, recipeOf } from "../../config/mcp-server.js";
import { writePrivateFile } from "../../os/files.js";
import { Home } from "../../os/home.js";
import { isObject, readJsonFile } from "../../os/json/json.js";
import type { Connection } from "../../os/sqlite.js";

export function secrets(connection: Connection): void {
  connection.exec(`
ALTER TABLE turns ADD COLUMN redacted TEXT NOT NULL DEFAULT '[]';
ALTER TABLE runs ADD COLUMN redacted TEXT NOT NULL DEFAULT '[]';
`);
  const home = new Home({ ORCR_HOME: dirname(connection.name) });
  const sql = "SELECT id, path FROM agent_nodes WHERE json_array_length(settings, '$.mcp_servers') > 0";
  for (const agent of connection.prepare<[], { id: string; path: string }>(sql).all()) {
    try {
      moveMcpServers(home, agent);
    } catch {
      // One agent's damaged directory must not shut the store. That agent's next turn says that its servers are gone.
    }
  }
}

/** They were in the agent's data directory. The old file goes last, so that after a crash this can be done again. */
function moveMcpServers(home: Home, agent: { id: string; path: string }): void {
  const old = join(home.dataDir(agent), ".mcp-servers.json");
  const mcpServers = readJsonFile(old) as Record<string, McpServer> | undefined;
  if (mcpServers) {
    const recipes = Object.entries(mcpServers).map(([name, server]) => [name, recipeOf(name, server, {}, null)]);
    writePrivateFile(home.lastingFile("mcp", agent.id), JSON.stringify(Object.fromEntries(recipes)));
    // Only a live agent has this file.
    const file = home.environmentFile(agent.id);
    const environment = readJsonFile(file);
    if (isObject(environment)) writePrivateFile(file, JSON.stringify({ ...environment, mcpServers }));
  }
  rmSync(old, { force: true });
}
