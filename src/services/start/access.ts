import { resolve } from "node:path";
import type { Profile } from "../../config/schema.js";
import type { Settings } from "../../config/settings.js";
import type { Access } from "../../contract/access.js";
import { OrcrError } from "../../contract/errors.js";
import { narrow } from "../../core/rights/access.js";
import { confined } from "../../core/rights/rights.js";
import { type Environment, expandHome } from "../../os/environment.js";
import { isDirectory, realPathOf } from "../../os/files.js";
import type { Call } from "../runtime/call.js";
import type { AgentRequest } from "./draft.js";

export type Rights = Access & Pick<Settings, "cwd" | "permissions">;

/** The mode and access of an agent in `cwd` that has no flag or profile: its parent's, or else config's. */
export function usualRights(call: Call, parent: Rights | undefined, cwd: string): Rights {
  const { permissions, add_dirs, network, allow_hosts } = parent ?? call.runtime.config;
  return { cwd, permissions, add_dirs: parent ? add_dirs : existingFolders(call, "/", add_dirs), network, allow_hosts };
}

/** Applies the profile's access. If the caller is below `bypass`, what exceeds its own is dropped with a warning. */
export function withProfile(call: Call, usual: Rights, profile: Profile): Access {
  const wanted = {
    add_dirs: profile.add_dirs ? existingFolders(call, usual.cwd, profile.add_dirs) : usual.add_dirs,
    network: profile.network ?? usual.network,
    allow_hosts: profile.allow_hosts ?? usual.allow_hosts,
  };
  const caller = confined(call.caller);
  if (!caller) return wanted;
  const { access, beyond } = narrow(wanted, caller.settings);
  if (beyond.length > 0)
    call.warn(`The profile asks for ${beyond.join(", ")}, but a child gets no more than its parent.`);
  return access;
}

/** Applies the flags. `--allow-host` without `--network` turns off a network that the agent would otherwise have. */
export function withFlags(call: Call, otherwise: Access, { addDir, network, allowHost }: AgentRequest): Access {
  return {
    add_dirs: addDir?.map((path) => addedFolder(call, path)) ?? otherwise.add_dirs,
    network: network ?? (otherwise.network && !allowHost),
    allow_hosts: allowHost ?? otherwise.allow_hosts,
  };
}

export function foldersIn(base: string, paths: string[], env: Environment): string[] {
  return paths.map((path) => realPathOf(resolve(base, expandHome(path, env))));
}

function addedFolder(call: Call, given: string): string {
  const [folder = ""] = foldersIn(given.startsWith("/") ? "/" : call.cwd(), [given], call.env);
  if (isDirectory(folder)) return folder;
  throw new OrcrError("invalid_input", `--add-dir: ${folder} is not a directory.`, { hint: "Create it first." });
}

/** One config serves many projects, so a missing folder is left out with a warning, and is no error. */
function existingFolders(call: Call, base: string, paths: string[]): string[] {
  const folders = foldersIn(base, paths, call.env);
  const missing = folders.filter((folder) => !isDirectory(folder));
  if (missing.length > 0)
    call.warn(`add_dirs names what is not a directory, and so is left out: ${missing.join(", ")}.`);
  return folders.filter((folder) => !missing.includes(folder));
}
