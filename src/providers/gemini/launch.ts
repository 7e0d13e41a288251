import { join } from "node:path";
import { OWN_SERVER } from "../../config/mcp-server.js";
import { OrcrError } from "../../contract/errors.js";
import type { Environment } from "../../os/environment.js";
import { writePrivateFile } from "../../os/files.js";
import { secretVariables } from "../../os/secrets.js";
import { shellUnset } from "../../os/shell.js";
import type { Setup } from "../acp/adapter.js";
import type { Launch } from "../shared/session.js";
import { writePolicy } from "./policy.js";
import { maskVariables, whyUntrusted } from "./project.js";

export function setUp(launch: Launch, folder: string): Setup {
  const { bounds, loadsProject, cwd } = launch;
  const distrust = whyUntrusted(launch);
  const trust = { GEMINI_CLI_TRUST_WORKSPACE: String(distrust === null) };
  const notices = distrust === null ? [] : noticesWithoutMcp(launch, distrust);
  // Its edit tools keep to these folders in every mode.
  const folders = (bounds?.writable ?? launch.add_dirs).filter((path) => path !== cwd);
  const included = folders.map((path) => `--include-directories=${path}`);
  if (!bounds) return { args: ["--approval-mode=yolo", ...included], env: trust, notices };

  const { env, masked } = loadsProject ? { env: {}, masked: [] } : maskVariables(launch);
  if (masked.length > 0) notices.push(`The project is not trusted, so gemini runs without ${masked.join(", ")}.`);
  const withheld = [...bounds.withheld, ...secretVariables(env), ...Object.keys(env).filter((name) => !env[name])];
  // Listing a folder reads its GEMINI.md, which may link to a hidden file, and Gemini doesn't say which folder.
  const unsafeTools = distrust === null && !loadsProject ? ["list_directory"] : [];
  return {
    args: ["--approval-mode=default", `--admin-policy=${writePolicy(launch, folder, unsafeTools)}`, ...included],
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
