import type { Environment } from "../os/environment.js";

/** The name of the MCP server that offers orcr's verbs. */
export const OWN_SERVER = "orcr";

export type McpServer =
  { command: string; args: string[]; env: Environment } | { url: string; headers: Record<string, string> };

/** Features that not every provider has. A server that uses one is reached through `src/processes/mcp-relay`. */
export interface RelaySettings {
  /** The server speaks the older HTTP+SSE transport. */
  sse?: true;
  /** A shell command that prints more headers, and the project folder that it runs in. */
  helper?: { command: string; cwd: string };
  /** Names, in which `*` stands for any text. */
  enabledTools?: string[];
  disabledTools?: string[];
}

export type AddedServer = McpServer & { relay?: RelaySettings };
