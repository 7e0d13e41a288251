import { BUILT_IN_PROFILES } from "../../config/defaults.js";
import type { Profile, ProjectConfig } from "../../config/schema.js";
import { OrcrError } from "../../contract/errors.js";
import { choiceHint } from "../../contract/suggest.js";
import type { Permissions } from "../../contract/vocabulary.js";
import { narrow } from "../../core/rights/access.js";
import { exceeds, extraApprovals, lesser } from "../../core/rights/rights.js";
import type { Call } from "../runtime/call.js";
import { foldersIn, type Rights } from "./access.js";
import { TRUST_HINT } from "./trust.js";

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
function limitUntrusted({ warn, env }: Call, theirs: Profile, name: string, { usual, asked }: ProfileSources): Profile {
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
