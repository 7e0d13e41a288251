import { type Access, reaches } from "../../contract/access.js";
import { mayEdit } from "../../contract/vocabulary.js";
import { isUnder } from "../../os/files.js";
import type { AgentSettings } from "../../store/agents.js";

type Holder = Access & Pick<AgentSettings, "cwd">;

/** Splits `wanted` into the `access` that `held` covers, and the names of what goes `beyond` it. */
export function narrow(wanted: Access, held: Holder): { access: Access; beyond: string[] } {
  const isHeld = (dir: string): boolean => [held.cwd, ...held.add_dirs].some((folder) => isUnder(dir, folder));
  const lacksNetwork = wanted.network && !held.network;
  const access = {
    add_dirs: wanted.add_dirs.filter(isHeld),
    network: wanted.network && held.network,
    allow_hosts: lacksNetwork ? held.allow_hosts : wanted.allow_hosts.filter((host) => reaches(held, host)),
  };
  const beyond = [
    ...wanted.add_dirs.filter((dir) => !isHeld(dir)).map((dir) => `the folder ${dir}`),
    ...(lacksNetwork ? ["the network"] : []),
    ...wanted.allow_hosts.filter((host) => !reaches(held, host)).map((host) => `the host ${host}`),
  ];
  return { access, beyond };
}

/** The folders of the user's in which the agent can change files. */
export function editableFolders({ permissions, cwd, add_dirs }: AgentSettings): string[] {
  return mayEdit(permissions) ? [cwd, ...add_dirs] : [];
}
