import { isAbsolute } from "node:path";
import { type Environment, filterEnvironment } from "../../os/environment.js";
import { minimalEnvironment } from "../../os/processes/programs.js";
import { viewerEnvironment } from "../shared/program.js";

// What each herdr process gets of the caller's environment: the user's settings, but no secret, and nothing that says
// which pane or agent the caller is in.

const XDG_FOLDER = /^XDG_\w+_(HOME|DIR)$/;
/** herdr's own settings, and those of a shell that a person opens in the session. */
const SETTINGS = /^(SHELL|LC_\w+|HERDR_(CONFIG_PATH|LOG|DISABLE_SOUND|PROCESS_DETECTION|AGENT_DETECTION_\w+))$/;
/** Where the providers keep their settings, and so their integrations. */
const PROVIDER_FOLDER = /^(?!HERDR_|XDG_).*_(HOME|DIR)$/;

export function serverEnvironment(env: Environment): Environment {
  // An empty or relative XDG folder counts as unset, but herdr would look for it in its working directory.
  const isKept = (name: string): boolean => (XDG_FOLDER.test(name) ? isAbsolute(env[name] ?? "") : SETTINGS.test(name));
  return { ...minimalEnvironment(env), ...filterEnvironment(env, isKept) };
}

export function commandEnvironment(env: Environment): Environment {
  return { ...serverEnvironment(env), ...filterEnvironment(env, (name) => PROVIDER_FOLDER.test(name)) };
}

export function attachEnvironment(env: Environment): Environment {
  return { ...serverEnvironment(env), ...viewerEnvironment(env) };
}

/** The variables that decide where herdr keeps its sessions. */
export function locationVariables(env: Environment): Environment {
  return filterEnvironment(serverEnvironment(env), (name) => name === "HOME" || name === "XDG_CONFIG_HOME");
}
