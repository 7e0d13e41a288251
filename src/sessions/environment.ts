import { dirname } from "node:path";
import {
  CALLER_VARIABLE,
  CHANNEL_VARIABLE,
  HOOK_VARIABLES,
  IDENTITY_VARIABLES,
  ITEM_VARIABLES,
  LAUNCH_VARIABLE,
  SANDBOX_VARIABLE,
} from "../contract/variables.js";
import { PANE_HOSTS } from "../hosts/registry.js";
import { type Environment, filterEnvironment } from "../os/environment.js";
import type { Home } from "../os/home.js";
import { ROLE_VARIABLE } from "../os/processes/programs.js";
import { installShim } from "../os/processes/shim.js";
import { BUILT_IN_PROVIDERS } from "../providers/registry.js";
import type { NodeRow } from "../store/nodes.js";

/** orcr sets these for each process itself. */
export const OWN_VARIABLES = [
  ...Object.keys({ ...IDENTITY_VARIABLES, ...ITEM_VARIABLES, ...HOOK_VARIABLES }),
  CALLER_VARIABLE,
  "ORCR_HOME",
  LAUNCH_VARIABLE,
  ROLE_VARIABLE,
  SANDBOX_VARIABLE,
  CHANNEL_VARIABLE,
];

/** Removes the variables that identify the caller, or the agent CLI or pane that it runs in. */
export function withoutCallerMarks(env: Environment): Environment {
  const isMark = (name: string): boolean =>
    OWN_VARIABLES.includes(name) || [...BUILT_IN_PROVIDERS, ...PANE_HOSTS].some(({ markers }) => markers?.test(name));
  return filterEnvironment(env, (name) => !isMark(name));
}

/** Tells an agent or a run who it is, and puts `orcr` on its PATH. */
export function identityEnvironment(home: Home, node: NodeRow, parent: NodeRow | null, env: Environment): Environment {
  const bin = dirname(installShim(home, env));
  const path = (env.PATH ?? "/usr/bin:/bin").split(":").filter((directory) => directory !== bin);
  return {
    PATH: [bin, ...path].join(":"),
    ORCR_HOME: home.root,
    ORCR_ID: node.id,
    ORCR_PATH: node.path,
    ...(parent && { ORCR_PARENT_ID: parent.id, ORCR_PARENT_PATH: parent.path }),
    ...(node.kind === "agent" && { ORCR_AGENT_DATA_DIR: home.dataDir(node) }),
    ...(node.loop_data_dir !== null && { ORCR_LOOP_DATA_DIR: node.loop_data_dir }),
  };
}
