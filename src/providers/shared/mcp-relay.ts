import type { AddedServer, McpServer } from "../../config/mcp-server.js";
import type { Environment } from "../../os/environment.js";
import { ownProgram } from "../../os/programs.js";

/** Holds the relay's server, as JSON. */
export const RELAYED_VARIABLE = "MCP_RELAYED_SERVER";

/** The servers as a provider gets them. `env` is the agent's, which some providers keep from a server. */
export function withRelays(servers: Record<string, AddedServer>, env: Environment): Record<string, McpServer> {
  const relayed = (name: string, server: AddedServer): McpServer => {
    const [command = "", ...args] = ownProgram("mcp-relay");
    // A provider would take a dollar sign for a variable of its own.
    const json = JSON.stringify(server).replaceAll("$", "\\u0024");
    return { command, args: [...args, name], env: { ...(server.relay?.helper && env), [RELAYED_VARIABLE]: json } };
  };
  return Object.fromEntries(
    Object.entries(servers).map(([name, server]) => [name, server.relay ? relayed(name, server) : server]),
  );
}
