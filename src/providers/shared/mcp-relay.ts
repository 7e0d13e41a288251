import type { AddedServer, McpServer } from "../../config/mcp-server.js";
import type { Environment } from "../../os/environment.js";
import { ownProgram } from "../../os/processes/programs.js";

/** The variable that gives the relay process its server's settings, as JSON. */
export const RELAYED_VARIABLE = "MCP_RELAYED_SERVER";

/**
 * Replaces each server that needs a relay with the command that starts orcr's relay. `env` is the agent's environment,
 * which some providers don't pass on to a server.
 */
export function withRelays(servers: Record<string, AddedServer>, env: Environment): Record<string, McpServer> {
  const relayed = (name: string, server: AddedServer): McpServer => {
    const [command = "", ...args] = ownProgram("mcp-relay");
    // Escaped, or the provider would expand it as a variable.
    const json = JSON.stringify(server).replaceAll("$", "\\u0024");
    return { command, args: [...args, name], env: { ...(server.relay?.helper && env), [RELAYED_VARIABLE]: json } };
  };
  return Object.fromEntries(
    Object.entries(servers).map(([name, server]) => [name, server.relay ? relayed(name, server) : server]),
  );
}
