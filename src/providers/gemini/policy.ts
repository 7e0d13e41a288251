import { readFileSync } from "node:fs";
import { join } from "node:path";
import { z } from "zod/v3";
import { OrcrError } from "../../contract/errors.js";
import { makePrivateDirectory, namesIn, writePrivateFile } from "../../os/files.js";
import { readConfig } from "../acp/confinement.js";
import type { Launch } from "../shared/session.js";
import { geminiFolder } from "./project.js";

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
export function writePolicy(launch: Launch, parent: string, unsafeTools: string[]): string {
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
    .flatMap((file) => Object.entries(settingsSchema.safeParse(readConfig(file)).data?.mcpServers ?? {}))
    .flatMap(([name, { trust }]) => (trust && !Object.hasOwn(mcpServers, name) ? name : []));
}

function policiesIn(folder: string): string[] {
  return namesIn(folder)
    .filter((name) => name.endsWith(".toml"))
    .map((name) => join(folder, name));
}
