import type { McpServer } from "../../../config/mcp-server.js";
import { OrcrError } from "../../../contract/errors.js";
import { IDENTITY_VARIABLES, LAUNCH_VARIABLE, SETTING_VARIABLES } from "../../../contract/variables.js";
import { type Environment, filterEnvironment } from "../../../os/environment.js";
import { shellExports, shellWords } from "../../../os/shell.js";
import type { Launch } from "../../shared/session.js";
import type { TuiSetup } from "../../shared/tui.js";
import { type Overrides, overridesOf, type UserConfig } from "../settings/overrides.js";
import { prepareProfile } from "../settings/permission-profile.js";

const PUBLIC_VARIABLES = [
  "PATH",
  "HOME",
  "CODEX_HOME",
  LAUNCH_VARIABLE,
  ...Object.keys({ ...IDENTITY_VARIABLES, ...SETTING_VARIABLES }),
];

/**
 * The launch's overrides without secrets. The TUI takes them only in argv, which every user can read. So an MCP
 * server's command moves to a private script, and its headers to the variables in `env`.
 */
export function publicOverrides(
  launch: Launch,
  user: UserConfig,
  setup: TuiSetup,
): { overrides: Overrides; env: Environment } {
  const mcpServers: Record<string, McpServer> = {};
  const headerSources: Overrides = {};
  const env: Environment = {};
  for (const [index, [name, server]] of Object.entries(launch.mcpServers).entries()) {
    if ("url" in server) {
      mcpServers[name] = { url: publicUrl(name, server.url), headers: {} };
      const sources = Object.entries(server.headers).map(([header, value], position) => {
        const variable = `MCP_${index}_SECRET_${position}`;
        env[variable] = value;
        return [header, variable];
      });
      headerSources[`mcp_servers.${name}.env_http_headers`] = Object.fromEntries(sources);
    } else {
      const script = `${shellExports(server.env)}\nexec ${shellWords(server.command, ...server.args)}\n`;
      mcpServers[name] = { command: "/bin/sh", args: [setup.file(`mcp-${index}`, script)], env: {} };
    }
  }
  const { bounds } = launch;
  const shown = {
    ...launch,
    mcpServers,
    bounds: bounds && { ...bounds, withheld: [...bounds.withheld, ...Object.keys(env)] },
    env: filterEnvironment(launch.env, (name) => PUBLIC_VARIABLES.includes(name)),
  };
  return { overrides: { ...overridesOf(shown, user, prepareProfile(shown)), ...headerSources }, env };
}

function publicUrl(name: string, url: string): string {
  const { username, password, search } = new URL(url);
  if (username + password + search === "") return url;
  throw new OrcrError("unsupported", `The URL of the MCP server ${name} may hold a secret, and would show in argv.`, {
    hint: "Move its credentials or query to headers, or use --host headless.",
  });
}
