import { dirname } from "node:path";
import { z } from "zod/v3";
import { LIMITS } from "../../contract/limits.js";
import type { AddedServers } from "../../core/secrets/mcp-servers.js";
import { isSpecialFile } from "../../os/files.js";
import { FORMAT, parseMcpConfig } from "../../services/mcp-config/index.js";
import { type jsonArgument, namesFile, readJsonArgument, readUserText, userPath } from "./user-files.js";
import type { Context } from "./verb.js";

/** The folders in a project where editors keep such a file. */
const EDITOR_FOLDER = /\/\.(vscode|cursor|roo|gemini|claude|zed|amazonq|kiro\/settings)$/;

/** Reads the value of `--mcp-config`. */
export async function readMcpConfig(given: z.output<typeof jsonArgument>, context: Context): Promise<AddedServers> {
  const file = await readJsonArgument("--mcp-config", given, z.record(z.unknown()).describe(FORMAT), context);
  const path = namesFile(given) ? userPath(given, context) : null;
  const isInProject = path !== null && given !== "-" && !path.startsWith("/dev/") && !isSpecialFile(path);
  return parseMcpConfig(file, {
    context,
    path,
    root: isInProject ? dirname(path).replace(EDITOR_FOLDER, "") : context.cwd(),
    source: path === null ? "--mcp-config" : `--mcp-config in ${given}`,
    async readEnvFile(envFile) {
      const { parse } = await import("dotenv");
      return parse(await readUserText(envFile, "the envFile", LIMITS.settings_file_bytes, context));
    },
  });
}
