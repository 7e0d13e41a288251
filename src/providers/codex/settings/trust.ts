import { dirname } from "node:path";
import { z } from "zod/v3";
import { projectFolders } from "../../../os/files.js";
import type { Launch } from "../../shared/session.js";
import type { AppServer } from "../protocol/app-server.js";
import type { Overrides } from "./overrides.js";

// Codex loads the `.codex` of each trusted folder from the project's root down to the cwd, and then runs only the
// hooks that are trusted as well. Trust that is given in overrides is not written to config.toml.

const hookSchema = z.object({
  key: z.string(),
  source: z.string(),
  currentHash: z.string(),
  command: z.string().nullish(),
});
const hooksSchema = z.object({ data: z.array(z.object({ hooks: z.array(hookSchema) })) });
type Hook = z.infer<typeof hookSchema>;

/** The command that `herdr integration install codex` registers, with nothing added to it. */
const HERDR_HOOK = /^bash '([^']|'"'"')*\/herdr-agent-state\.sh' session$/;

/** The overrides that trust or distrust the project. Under `bypass` the user's own Codex settings decide. */
export function projectTrust({ cwd, bounds, loadsProject }: Launch): Overrides {
  if (!loadsProject) return { projects: untrusted(cwd), "features.skill_mcp_dependency_install": false };
  return bounds ? { projects: trusted(projectFolders(cwd)) } : {};
}

export function trusted(folders: string[]): Overrides {
  return Object.fromEntries(folders.map((folder) => [folder, { trust_level: "trusted" }]));
}

export function untrusted(folder: string): Overrides {
  return { [folder]: { trust_level: "untrusted" }, ...(folder !== "/" && untrusted(dirname(folder))) };
}

export function trustsProjectHooks({ bounds, loadsProject }: Launch): boolean {
  return bounds !== null && loadsProject;
}

export async function listHooks(server: AppServer, { cwd }: Launch): Promise<Hook[]> {
  const { data } = hooksSchema.parse(await server.call("hooks/list", { cwds: [cwd] }));
  return data.flatMap(({ hooks }) => hooks);
}

/**
 * The value of `hooks.state` that lets the launch's own hooks and those of a trusted project run, and no others.
 * herdr's hook is turned off, since it does nothing without herdr's socket, which no agent has. It gets its hash too,
 * or the TUI would stop to have it reviewed all the same.
 */
export function hookTrust(launch: Launch, hooks: Hook[]): Overrides {
  const sources = ["sessionFlags", ...(trustsProjectHooks(launch) ? ["project"] : [])];
  const states = hooks.flatMap(({ key, source, command, currentHash: trusted_hash }) => {
    if (sources.includes(source)) return [[key, { trusted_hash }]];
    return source === "user" && HERDR_HOOK.test(command ?? "") ? [[key, { trusted_hash, enabled: false }]] : [];
  });
  return Object.fromEntries(states);
}
