import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { type Environment, userHome } from "../../os/environment.js";
import { isFile, projectFolders } from "../../os/files.js";
import { envFilesAbove, readEnvFile } from "../acp/confinement.js";
import { containsHidden, isHidden } from "../acp/tool-calls.js";
import type { Installation } from "../shared/provider.js";
import type { Launch } from "../shared/session.js";

// Gemini has one switch, its trust in the folder. Without that it loads none of a project's settings, but no MCP
// server either, and so can't delegate. So it is told to trust a project that has nothing for it to load.

export function geminiFolder(env: Environment): string {
  return join(env.GEMINI_CLI_HOME || userHome(env), ".gemini");
}

/** Why Gemini must run without trust in the folder, if it must. */
export function whyUntrusted({ cwd, env, bounds, loadsProject }: Launch): string | null {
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
  const foreign = envFilesAbove(cwd, ".gemini").filter((file) => !own.includes(file));
  const blanks = foreign.flatMap((file) => Object.keys(readEnvFile(file))).map((name) => [name, ""]);
  const users = own.find(isFile);
  const added = Object.entries<string>({ ...Object.fromEntries(blanks), ...(users && readEnvFile(users)) });
  return { env: Object.fromEntries(added.filter(([name]) => !Object.hasOwn(env, name))), masked: foreign };
}
