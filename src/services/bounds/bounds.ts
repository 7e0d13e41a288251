import { CHANNEL_VARIABLE } from "../../contract/variables.js";
import { mayEdit } from "../../contract/vocabulary.js";
import { explicitVariables, savedVariables } from "../../core/secrets/environment.js";
import { type Environment, filterEnvironment } from "../../os/environment.js";
import { makePrivateDirectory, realPathOf } from "../../os/files.js";
import { secretVariables } from "../../os/secrets/secrets.js";
import { getProvider } from "../../providers/registry.js";
import type { Bounds } from "../../providers/shared/bounds.js";
import type { Installation } from "../../providers/shared/provider.js";
import type { AgentRow } from "../../store/agents.js";
import type { Runtime } from "../runtime/runtime.js";
import { hiddenPaths, PRIVATE_FOLDERS } from "./hidden.js";
import { readOnlyPaths } from "./read-only.js";
import { prepareScratch } from "./scratch.js";

/** Works out what the agent may read, write and reach, and makes the folders that this needs. Null under `bypass`. */
export function boundsOf(runtime: Runtime, agent: AgentRow, installation: Installation): Bounds | null {
  const { home, config } = runtime;
  const { permissions, cwd, add_dirs, network, allow_hosts } = agent.settings;
  if (permissions === "bypass") return null;
  const { env, command } = installation;
  const named = namedVariables(runtime, agent, env);
  const isUnnamed = (name: string): boolean => !named.includes(name);
  // Config may have moved its provider's HOME, and the caller's own files need guarding all the same.
  const homes = config.providers[agent.provider]?.env ? [env, savedVariables(runtime.store, agent.id)] : [env];
  const inEach = (find: (one: Environment) => string[]): string[] => [...new Set(homes.flatMap(find))];
  const reading: Bounds = {
    sandboxed: getProvider(agent.provider, config).whyNoSandbox(installation) === null,
    network,
    allow_hosts,
    writable: [],
    readOnly: [],
    hidden: inEach((one) => hiddenPaths(home, config, one)),
    withheld: secretVariables(env).filter(isUnnamed),
    shellEnv: {},
  };
  // A sandbox may be unable to hide a folder that appears after it has started.
  if (reading.sandboxed) for (const name of PRIVATE_FOLDERS) makePrivateDirectory(home.path(name));
  if (!mayEdit(permissions)) return reading;

  const folders = [cwd, ...add_dirs];
  const writable = [...folders, realPathOf(home.dataDir(agent))];
  const editing = {
    ...reading,
    writable,
    readOnly: inEach((one) => readOnlyPaths(runtime, folders, { ...agent.settings, command }, one)),
  };
  if (!reading.sandboxed) return editing;

  const scratch = prepareScratch(home, agent.id, env, { online: network || allow_hosts.length > 0 });
  const channel = realPathOf(makePrivateDirectory(home.channelDir(agent.id)));
  const shellEnv: Environment = { ...filterEnvironment(scratch, isUnnamed), [CHANNEL_VARIABLE]: channel };
  return { ...editing, writable: [...writable, realPathOf(home.temporaryDir(agent.id)), channel], shellEnv };
}

/** The variables that `--env` gave the agent or an ancestor. Its commands get these even if they are secrets. */
function namedVariables({ store }: Runtime, agent: AgentRow, env: Environment): string[] {
  const given = [agent, ...store.nodes.ancestorsOf(agent)].map(({ id }) => explicitVariables(store, id));
  return given.flatMap((explicit) => Object.keys(explicit).filter((name) => explicit[name] === env[name]));
}
