import { existsSync } from "node:fs";
import { join } from "node:path";
import { OrcrError } from "../../contract/errors.js";
import { hasContent, isUnder, projectFolders, realPathOf, writePrivateFile } from "../../os/files.js";
import type { Setup } from "../acp/adapter.js";
import { refuseUntrusted } from "../acp/setup.js";
import type { Bounds } from "../shared/bounds.js";
import type { Installation } from "../shared/provider.js";
import type { Launch } from "../shared/session.js";
import { copilotFolder, makeHome, SESSIONS } from "./home.js";

/** A session that was left in its autopilot mode would allow everything. */
const MODE = "https://agentclientprotocol.com/protocol/session-modes#agent";
/** These do nothing unasked. */
const ASKING_TOOLS = ["create", "bash", "read_bash", "stop_bash", "list_bash"];
/** These look into the project's files unasked, whatever its rules deny. Which of them it has depends on the model. */
const UNASKED_READERS = ["grep", "rg", "glob", "edit", "apply_patch"];
/** It fills in `$NAME` in an MCP server's settings and has no escape, so each `$` comes from this variable. */
const DOLLAR = "COPILOT_LITERAL_DOLLAR";

export async function setUp(launch: Launch, folder: string): Promise<Setup> {
  const { bounds, loadsProject, cwd, model } = launch;
  const args = [...(model ? [`--model=${model}`] : []), ...addServers(launch, folder)];
  const common = { mode: MODE, hasModel: true, hasMcpServers: true };
  // Exactly "true" also has it trust the cwd.
  if (!bounds) return { ...common, args: [...args, "--allow-all"], env: { [DOLLAR]: "$", COPILOT_ALLOW_ALL: "true" } };

  if (!loadsProject) await withoutProject(launch);
  const home = makeHome(launch, folder, loadsProject ? (projectFolders(cwd)[0] ?? cwd) : null);
  return {
    ...common,
    args: [
      ...args,
      ...toolFlags(launch, bounds),
      ...["--disallow-temp-dir", "--disable-builtin-mcps"],
      // It follows links to instructions, so an untrusted project's come in orcr's note instead.
      ...(loadsProject ? [] : ["--no-custom-instructions"]),
      ...bounds.withheld.map((name) => `--secret-env-vars=${name}`),
    ],
    // A session remembers that it was once allowed everything.
    options: { allow_all: "off" },
    env: { [DOLLAR]: "$", COPILOT_HOME: home },
    unset: ["COPILOT_ALLOW_ALL", "COPILOT_ASSISTED_APPROVAL"],
  };
}

/** Over this protocol it runs a project's hooks even if it doesn't trust the folder, or is told to run no hooks. */
export async function withoutProject<Source extends Installation>(source: Source): Promise<Source> {
  const hooks = projectFolders(source.cwd).map((folder) => join(folder, ".github/hooks"));
  refuseUntrusted("copilot", hooks.filter(hasContent), "another provider");
  return source;
}

/** It takes no server that is a command over the protocol, so all of them go in a file. */
function addServers({ mcpServers }: Launch, folder: string): string[] {
  const servers = Object.entries(mcpServers).map(([name, server]) => [
    name,
    { ...server, type: "url" in server ? "http" : "local", tools: ["*"] },
  ]);
  if (servers.length === 0) return [];
  const file = join(folder, "mcp.json");
  const config = JSON.stringify({ mcpServers: Object.fromEntries(servers) });
  writePrivateFile(
    file,
    config.replaceAll("$", () => `\${${DOLLAR}}`),
  );
  return [`--additional-mcp-config=@${file}`];
}

/** What its rules read as syntax. */
const SYNTAX = /[*?[\]{}(),\\]/;

/** It reads within its project without asking, so what is hidden there is denied by a rule, or it loses the tool. */
function toolFlags({ cwd, env, mcpServers }: Launch, bounds: Bounds): string[] {
  const root = projectFolders(cwd)[0] ?? cwd;
  const hidden = [...bounds.hidden, "/proc"].filter((path) => isUnder(path, root) && existsSync(path));
  const servers = Object.keys(mcpServers).map(requirePlainName);
  const tools = [
    ...ASKING_TOOLS,
    ...(hidden.length > 0 ? [] : UNASKED_READERS),
    ...(hidden.some((path) => SYNTAX.test(path)) ? [] : ["view"]),
    ...(bounds.network ? ["web_fetch"] : []),
    ...servers,
  ];
  const denials = [
    ...hidden.filter((path) => !SYNTAX.test(path)).flatMap((path) => [`read(${path})`, `read(${path}/**)`]),
    // It would write its session's folder unasked, and obeys what is there when the session is resumed.
    `write(${realPathOf(join(copilotFolder(env), SESSIONS)).replace(new RegExp(SYNTAX, "g"), "?")}/**)`,
  ];
  return [
    `--available-tools=${tools.join()}`,
    ...denials.map((rule) => `--deny-tool=${rule}`),
    ...servers.map((name) => `--allow-tool=${name}`),
  ];
}

/** Its flags name a server as they do its own tools and kinds of permission, so a server named `shell` would allow that. */
function requirePlainName(server: string): string {
  if (
    /^[\w-]+$/.test(server) &&
    !/^(shell|bash|write|read|view|url|task|skill|sql|grep|rg|glob|web_\w+)$/i.test(server)
  ) {
    return server;
  }
  throw new OrcrError("unsupported", `copilot can't tell an MCP server named "${server}" from its own tools.`, {
    hint: "Give the server another name, of letters, digits, _ and -.",
  });
}
