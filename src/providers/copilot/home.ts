import { existsSync, mkdirSync, symlinkSync } from "node:fs";
import { cp } from "node:fs/promises";
import { join } from "node:path";
import { type Environment, userHome } from "../../os/environment.js";
import { makePrivateDirectory, writePrivateFile } from "../../os/files.js";
import { isObject } from "../../os/json/json.js";
import { readConfig } from "../acp/confinement.js";
import type { Installation, TranscriptSource } from "../shared/provider.js";

// No flag makes Copilot forget what the user has told it to allow always, or which folders to trust. So it is given a
// home of orcr's making, which has the user's login, settings and sessions, but none of that.

export const SESSIONS = "session-state";
/** What is linked to as it is. */
const SHARED = [SESSIONS, "hooks", "providers.json", "copilot-instructions.md", "instructions"];
/** The settings that trust a folder, or let a call run unasked. */
const PERMISSIVE = /trust|allow|permission|sandbox|experimental|featureFlags/i;

export function copilotFolder(env: Environment): string {
  return env.COPILOT_HOME || join(userHome(env), ".copilot");
}

/** Makes that home for a turn, and gives its path. `trusted` is a folder whose own settings are to load. */
export function makeHome({ env }: Installation, parent: string, trusted: string | null): string {
  const [own, home] = [copilotFolder(env), makePrivateDirectory(join(parent, "home"))];
  mkdirSync(join(own, SESSIONS), { recursive: true, mode: 0o700 });
  for (const name of SHARED) if (existsSync(join(own, name))) symlinkSync(join(own, name), join(home, name));
  copySettings(own, home, "settings.json");
  copySettings(own, home, "config.json", { trustedFolders: trusted === null ? [] : [trusted] });
  return home;
}

/** Copilot adds to a session as it loads it, so it replays a copy, in a home with no hooks and no MCP servers. */
export async function copySession({ env, sessionId }: TranscriptSource, dir: string): Promise<Environment> {
  const own = copilotFolder(env);
  const session = join(SESSIONS, sessionId);
  // With nothing to copy, Copilot itself says that the session is gone.
  if (existsSync(join(own, session))) {
    await cp(join(own, session), join(dir, session), { recursive: true, filter: (path) => !path.endsWith(".lock") });
  }
  if (existsSync(join(own, "providers.json"))) symlinkSync(join(own, "providers.json"), join(dir, "providers.json"));
  copySettings(own, dir, "config.json");
  return { COPILOT_HOME: dir, COPILOT_ALLOW_ALL: "false" };
}

function copySettings(from: string, to: string, name: string, more: object = {}): void {
  const settings = readConfig(join(from, name));
  const kept = Object.entries(isObject(settings) ? settings : {}).filter(([key]) => !PERMISSIVE.test(key));
  writePrivateFile(join(to, name), JSON.stringify({ ...Object.fromEntries(kept), ...more }));
}
