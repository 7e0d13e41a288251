import { cp, mkdir, writeFile } from "node:fs/promises";
import { join, relative } from "node:path";
import { systemCode } from "../../contract/errors.js";
import type { Environment } from "../../os/environment.js";
import type { TranscriptSource } from "../shared/provider.js";
import { geminiFolder } from "./project.js";

/** Loading needs a sign-in method and a key, though it uses neither. */
const SETTINGS = {
  security: { auth: { selectedType: "gemini-api-key" } },
  privacy: { usageStatisticsEnabled: false },
};

/**
 * Gemini repairs a session as it loads it, and would record a tool call that is still running as cancelled. So it
 * replays a copy, in a home that has none of the user's hooks or MCP servers.
 */
export async function copySession({ env, sessionId }: TranscriptSource, dir: string): Promise<Environment> {
  const from = geminiFolder(env);
  const to = join(dir, ".gemini");
  const filter = (path: string): boolean => {
    const [, chat] = /^tmp\/[^/]+\/chats\/(.+)$/.exec(relative(from, path)) ?? [];
    if (chat) return chat.includes(sessionId.slice(0, 8));
    return /^(|projects\.json|tmp(\/[^/]+(\/chats|\/\.project_root)?)?)$/.test(relative(from, path));
  };
  await mkdir(to);
  await cp(from, to, { recursive: true, dereference: true, filter }).catch((thrown: unknown) => {
    // With nothing to copy, Gemini itself says that the session is gone.
    if (systemCode(thrown) !== "ENOENT") throw thrown;
  });
  await writeFile(join(to, "settings.json"), JSON.stringify(SETTINGS));
  return { GEMINI_CLI_HOME: dir, GEMINI_API_KEY: "unused", GEMINI_CLI_NO_RELAUNCH: "true" };
}
