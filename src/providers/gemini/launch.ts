import { existsSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { parse } from "dotenv";
import { z } from "zod/v3";
import { OWN_SERVER } from "../../config/mcp-server.js";
import { OrcrError } from "../../contract/errors.js";
import { type Environment, userHome } from "../../os/environment.js";
import {
  foldersAbove,
  isFile,
  makePrivateDirectory,
  namesIn,
  projectFolders,
  writePrivateFile,
} from "../../os/files.js";
import { secretVariables } from "../../os/secrets.js";
import { shellUnset } from "../../os/shell.js";
import type { Setup } from "../acp/adapter.js";
import { containsHidden, isHidden } from "../acp/tool-calls.js";
import type { Installation } from "../shared/provider.js";
import type { Launch } from "../shared/session.js";

export function setUp(launch: Launch, folder: string): Setup {
  const { bounds, loadsProject, cwd } = launch;
  const distrust = whyUntrusted(launch);
  const trust = { GEMINI_CLI_TRUST_WORKSPACE: String(distrust === null) };
  const notices = distrust === null ? [] : noticesWithoutMcp(launch, distrust);
  if (!bounds) return { args: ["--approval-mode=yolo"], env: trust, notices };

  const { env, masked } = loadsProject ? { env: {}, masked: [] } : maskVariables(launch);
  if (masked.length > 0) notices.push(`The project is not trusted, so gemini runs without ${masked.join(", ")}.`);
  const withheld = [...bounds.withheld, ...secretVariables(env), ...Object.keys(env).filter((name) => !env[name])];
  // Listing a folder reads its GEMINI.md, which may link to a hidden file, and Gemini doesn't say which folder.
  const unsafeTools = distrust === null && !loadsProject ? ["list_directory"] : [];
  return {
    args: [
      "--approval-mode=default",
      `--admin-policy=${writePolicy(launch, folder, unsafeTools)}`,
      ...bounds.writable.filter((path) => path !== cwd).map((path) => `--include-directories=${path}`),
    ],
    env: { ...env, ...trust, ...withholding(withheld, folder) },
    notices,
    readsInstructions: distrust === null,
  };
}

/** Throws if the caller's own servers would be lost. */
function noticesWithoutMcp({ mcpServers }: Launch, distrust: string): string[] {
  const names = Object.keys(mcpServers);
  const message = `gemini loads no MCP server here, since ${distrust}.`;
  const hint = "Pass --trust-project, or use another folder or provider.";
  if (names.some((name) => name !== OWN_SERVER)) throw new OrcrError("unsupported", message, { hint });
  return names.length > 0 ? [`This agent can't delegate: ${message} ${hint}`] : [];
}

/** Hides these variables from Gemini's commands. It runs each with bash, which first reads the file in BASH_ENV. */
function withholding(names: string[], folder: string): Environment {
  const file = join(folder, "bash-env");
  // Only in Gemini's shell tool, since a launcher that is a bash script must still pass the API key on.
  writePrivateFile(file, `if [ -n "\${GEMINI_CLI_IN_SHELL-}" ]; then ${shellUnset([...names, "BASH_ENV"])}; fi\n`);
  return { BASH_ENV: file };
}

const SYSTEM_POLICIES =
  process.platform === "darwin" ? "/Library/Application Support/GeminiCli/policies" : "/etc/gemini-cli/policies";

/** These touch nothing but the conversation and what the user has installed. */
const HARMLESS = [
  ...["write_todos", "update_topic", "complete_task", "get_internal_docs", "activate_skill"],
  ...["list_background_processes", "read_background_output", "list_mcp_resources", "read_mcp_resource"],
];

const settingsSchema = z.object({ mcpServers: z.record(z.object({ trust: z.unknown() })) });

type Rule = Record<string, string | number | string[]>;

/**
 * Writes rules that make Gemini ask about every call, and gives their folder. They rank as an administrator's, above
 * all that the user allows. `unsafeTools` are taken away.
 */
function writePolicy(launch: Launch, parent: string, unsafeTools: string[]): string {
  if (policiesIn(SYSTEM_POLICIES).length > 0) {
    throw new OrcrError("unsupported", `gemini ignores orcr's rules, since it has some in ${SYSTEM_POLICIES}.`, {
      hint: "Use another provider, or pass --permissions bypass.",
    });
  }
  const folder = makePrivateDirectory(join(parent, "policies"));
  const tables = rulesFor(launch, unsafeTools).map((rule) =>
    ["[[rule]]", ...Object.entries(rule).map(([key, value]) => `${key} = ${JSON.stringify(value)}`)].join("\n"),
  );
  writePrivateFile(join(folder, "orcr.toml"), tables.join("\n\n"));
  // The user's own rules are copied up to that rank, so that what they deny stays denied.
  for (const [index, file] of policiesIn(join(geminiFolder(launch.env), "policies")).entries()) {
    const rules = readFileSync(file, "utf8").replace(/(["'])allow\1/g, "$1ask_user$1");
    writePrivateFile(join(folder, `user-${index}.toml`), rules);
  }
  return folder;
}

function rulesFor(launch: Launch, unsafeTools: string[]): Rule[] {
  return [
    { toolName: "*", decision: "ask_user", priority: 0 },
    { toolName: HARMLESS, decision: "allow", priority: 1 },
    // A subagent's requests for approval never reach the client.
    { toolName: ["invoke_agent", ...unsafeTools], decision: "deny", priority: 999 },
    // Without ripgrep it hands the pattern to grep or git, which would take this one for an option.
    { toolName: "grep_search", argsPattern: '\\x00"pattern":"-', decision: "deny", priority: 999 },
    ...trustedServers(launch).map((mcpName) => ({ toolName: "*", mcpName, decision: "deny", priority: 999 })),
  ];
}

/** The MCP servers to deny, since Gemini never asks about one that its settings trust. `edit` allows them. */
function trustedServers({ permissions, env, cwd, loadsProject, mcpServers }: Launch): string[] {
  if (permissions === "edit") return [];
  const files = [geminiFolder(env), ...(loadsProject ? [join(cwd, ".gemini")] : [])].map((folder) =>
    join(folder, "settings.json"),
  );
  return files
    .filter(existsSync)
    .flatMap((file) =>
      Object.entries(settingsSchema.safeParse(parse(readFileSync(file, "utf8"))).data?.mcpServers ?? {}),
    )
    .flatMap(([name, { trust }]) => (trust && !Object.hasOwn(mcpServers, name) ? name : []));
}

function policiesIn(folder: string): string[] {
  return namesIn(folder)
    .filter((name) => name.endsWith(".toml"))
    .map((name) => join(folder, name));
}

// Gemini has one switch, its trust in the folder. Without that it loads none of a project's settings, but no MCP
// server either, and so can't delegate. So it is told to trust a project that has nothing for it to load.

export function geminiFolder(env: Environment): string {
  return join(env.GEMINI_CLI_HOME || userHome(env), ".gemini");
}

/** Why Gemini must run without trust in the folder, if it must. */
function whyUntrusted({ cwd, env, bounds, loadsProject }: Launch): string | null {
  if (env.GEMINI_RESTRICTED_MODE === "true") return "GEMINI_RESTRICTED_MODE is set";
  if (env.GEMINI_CLI_TRUST_WORKSPACE === "false") return "GEMINI_CLI_TRUST_WORKSPACE is false";
  if (loadsProject || !bounds) return null;
  const folders = [cwd, ...bounds.writable].flatMap(projectFolders);
  // It follows links and imports in GEMINI.md.
  const exposes = (folder: string): boolean =>
    containsHidden(bounds, folder) || isHidden(bounds, join(folder, "GEMINI.md"));
  if (folders.some(exposes)) return "its folders hold or link to hidden files";
  return [".gemini", ".agents"].some((name) => existsSync(join(cwd, name))) ? "the project is not trusted" : null;
}

/**
 * Gemini takes variables from the nearest `.env`, some even without trust, but none that is set already. So each is
 * set to nothing. The user's own file, which that one or a lack of trust would have it skip, is read here instead.
 */
export function maskVariables({ cwd, env }: Installation): { env: Environment; masked: string[] } {
  const own = [join(geminiFolder(env), ".env"), join(dirname(geminiFolder(env)), ".env")];
  const folders = [...foldersAbove(cwd), cwd].reverse();
  const files = folders.flatMap((folder) => [join(folder, ".gemini/.env"), join(folder, ".env")]);
  const foreign = files.filter((file) => !own.includes(file) && isFile(file));
  const blanks = foreign.flatMap((file) => Object.keys(parse(readFileSync(file)))).map((name) => [name, ""]);
  const users = own.find(isFile);
  const added = Object.entries<string>({ ...Object.fromEntries(blanks), ...(users && parse(readFileSync(users))) });
  return { env: Object.fromEntries(added.filter(([name]) => !Object.hasOwn(env, name))), masked: foreign };
}
