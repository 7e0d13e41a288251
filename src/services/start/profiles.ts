import { BUILT_IN_PROFILES } from "../../config/defaults.js";
import { isTrusted } from "../../config/load.js";
import type { Profile, ProjectConfig } from "../../config/schema.js";
import { OrcrError } from "../../contract/errors.js";
import { choiceHint } from "../../contract/suggest.js";
import type { Permissions } from "../../contract/vocabulary.js";
import { narrow } from "../../core/rights/access.js";
import { confined, exceeds, extraApprovals, lesser, requireUnconfined } from "../../core/rights/rights.js";
import type { AgentRow } from "../../store/agents.js";
import type { Call } from "../runtime/call.js";
import { foldersIn, type Rights } from "./access.js";
import type { AgentRequest } from "./draft.js";

// Profiles, and whether a project is trusted to supply them and its other settings.

export const TRUST_HINT = "To trust it, pass --trust-project, or add its folder to trusted_projects in config.";

/**
 * Whether a new agent in `cwd` may load the project's settings. A confined caller passes on only its own trust, for
 * its own cwd, because in any folder below that it could have written the settings itself.
 */
export function trustFor(call: Call, request: AgentRequest, cwd: string, parent: AgentRow | null): boolean {
  if (request.trustProject) requireUnconfined(call.caller, "pass --trust-project");
  const inherited = parent?.settings.trust_project === true && parent.settings.cwd === cwd;
  if (confined(call.caller)) return inherited;
  return request.trustProject || inherited || isTrusted(call.runtime.config, cwd, call.env);
}

interface ProfileSources {
  project: ProjectConfig;
  trusted: boolean;
  /** What the agent would get with no profile. */
  usual: Rights;
  /** The mode that `--permissions` gave, which beats any profile's. */
  asked: Permissions | undefined;
}

/** The user's profile replaces the built-in one. A project's replaces either only if the project is trusted. */
export function findProfile(call: Call, name: string, sources: ProfileSources): Profile {
  const users = new Map(Object.entries({ ...BUILT_IN_PROFILES, ...call.runtime.config.profiles }));
  const inProject = new Map(Object.entries(sources.project.profiles ?? {}));
  const [own, theirs] = [users.get(name), inProject.get(name)];
  if (theirs && sources.trusted) return theirs;
  if (theirs && own)
    call.warn(`The project is not trusted, so its profile ${name} doesn't replace yours. ${TRUST_HINT}`);
  if (own) return own;
  if (theirs) return limitUntrusted(call, theirs, name, sources);
  throw new OrcrError("invalid_input", `There is no profile named "${name}".`, {
    hint: choiceHint(name, [...new Set([...users.keys(), ...inProject.keys()])]),
  });
}

/** An untrusted project's profile may have come with a clone, so it grants nothing that the agent wouldn't have had. */
function limitUntrusted({ warn, env }: Call, given: Profile, name: string, { usual, asked }: ProfileSources): Profile {
  const { setup, ...theirs } = given;
  if (setup) warn(`The project is not trusted, so the setup command of its profile ${name} is not run. ${TRUST_HINT}`);
  const ceiling = asked ?? usual.permissions;
  const permissions = lesser(theirs.permissions ?? usual.permissions, ceiling);
  if (ceiling === "bypass") return { ...theirs, permissions };
  const { add_dirs, network = usual.network, allow_hosts = usual.allow_hosts } = theirs;
  const folders = add_dirs ? foldersIn(usual.cwd, add_dirs, env) : usual.add_dirs;
  // Any new folder is refused: even one within the cwd could be in a read-only part of it, such as .git.
  const added = folders.filter((folder) => !usual.add_dirs.includes(folder));
  const kept = folders.filter((folder) => !added.includes(folder));
  const { access, beyond } = narrow({ add_dirs: kept, network, allow_hosts }, usual);
  const tools = extraApprovals(theirs.allowed_tools, null);
  const mode = theirs.permissions && !asked && exceeds(theirs.permissions, ceiling) ? [theirs.permissions] : [];
  const refused = [...mode, ...tools, ...added.map((folder) => `the folder ${folder}`), ...beyond];
  if (refused.length > 0) {
    warn(`The project is not trusted, so its profile ${name} can't grant ${refused.join(", ")}. ${TRUST_HINT}`);
  }
  const allowed_tools = theirs.allowed_tools?.filter((one) => !tools.includes(one));
  return { ...theirs, ...access, permissions, allowed_tools };
}
