import { BUILT_IN_PROFILES, type Config } from "../../config/defaults.js";
import type { Profile, ProjectConfig } from "../../config/schema.js";
import { OrcrError } from "../../contract/errors.js";
import { choiceHint } from "../../contract/suggest.js";
import type { Permissions } from "../../contract/vocabulary.js";
import { type Holder, narrow } from "../../core/rights/access.js";
import { exceeds, extraApprovals, lesser } from "../../core/rights/rights.js";
import type { Call } from "../runtime/call.js";
import { foldersIn } from "./access.js";
import { TRUST_HINT } from "./trust.js";

interface ProfileSources {
  config: Config;
  project: ProjectConfig;
  trusted: boolean;
  /** What the agent would get with no profile. */
  usual: Holder & { permissions: Permissions };
  /** From a flag, which beats any profile's. */
  asked: Permissions | undefined;
}

/** The user's profile replaces the built-in one. A project's replaces either only if the project is trusted. */
export function findProfile(call: Call, name: string, sources: ProfileSources): Profile {
  const users = new Map(Object.entries({ ...BUILT_IN_PROFILES, ...sources.config.profiles }));
  const projects = new Map(Object.entries(sources.project.profiles ?? {}));
  const [own, cloned] = [users.get(name), projects.get(name)];
  if (cloned && sources.trusted) return cloned;
  if (cloned && own)
    call.warn(`The project is not trusted, so its profile ${name} doesn't replace yours. ${TRUST_HINT}`);
  if (own) return own;
  if (cloned) return heldToUsual(call, cloned, name, sources);
  throw new OrcrError("invalid_input", `There is no profile named "${name}".`, {
    hint: choiceHint(name, [...new Set([...users.keys(), ...projects.keys()])]),
  });
}

/** An untrusted project's profile may have come with a clone, so it grants nothing that the agent wouldn't have had. */
function heldToUsual({ warn, env }: Call, cloned: Profile, name: string, { usual, asked }: ProfileSources): Profile {
  const ceiling = asked ?? usual.permissions;
  const permissions = lesser(cloned.permissions ?? usual.permissions, ceiling);
  if (ceiling === "bypass") return { ...cloned, permissions };
  const { add_dirs, network = usual.network, allow_hosts = usual.allow_hosts } = cloned;
  const folders = add_dirs ? foldersIn(usual.cwd, add_dirs, env) : usual.add_dirs;
  // Even a folder within the cwd could widen it, by lying in one that is read-only.
  const added = folders.filter((folder) => !usual.add_dirs.includes(folder));
  const { access, beyond } = narrow(
    { add_dirs: folders.filter((one) => !added.includes(one)), network, allow_hosts },
    usual,
  );
  const tools = extraApprovals(cloned.allowed_tools, null);
  const mode = cloned.permissions && !asked && exceeds(cloned.permissions, ceiling) ? [cloned.permissions] : [];
  const refused = [...mode, ...tools, ...added.map((folder) => `the folder ${folder}`), ...beyond];
  if (refused.length > 0) {
    warn(`The project is not trusted, so its profile ${name} can't grant ${refused.join(", ")}. ${TRUST_HINT}`);
  }
  return {
    ...cloned,
    ...access,
    permissions,
    allowed_tools: cloned.allowed_tools?.filter((one) => !tools.includes(one)),
  };
}
