import { dirname } from "node:path";
import { z } from "zod/v3";
import { projectFolders } from "../../../os/files.js";
import type { Launch } from "../../shared/session.js";
import type { AppServer } from "../protocol/app-server.js";
import type { Overrides } from "./overrides.js";

// Codex loads the `.codex` of each trusted folder from the project's root down to the cwd, and then runs only the
// hooks that are trusted as well. Trust that is given in overrides is not written to config.toml.

const hookSchema = z.object({ key: z.string(), source: z.string(), currentHash: z.string() });
const hooksSchema = z.object({ data: z.array(z.object({ hooks: z.array(hookSchema) })) });
type Hook = z.infer<typeof hookSchema>;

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

/** The value of `hooks.state` that trusts the launch's own hooks and those of a trusted project, and no others. */
export function hookTrust(launch: Launch, hooks: Hook[]): Overrides {
  const sources = ["sessionFlags", ...(trustsProjectHooks(launch) ? ["project"] : [])];
  const chosen = hooks.filter(({ source }) => sources.includes(source));
  return Object.fromEntries(chosen.map(({ key, currentHash }) => [key, { trusted_hash: currentHash }]));
}
