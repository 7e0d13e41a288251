import { BUILT_IN_PROFILES, type Config } from "../../config/defaults.js";
import type { Profile, ProjectConfig } from "../../config/schema.js";
import { OrcrError } from "../../contract/errors.js";
import { choiceHint } from "../../contract/suggest.js";
import type { Permissions } from "../../contract/vocabulary.js";
import { exceeds, extraApprovals, lesser } from "../rights/rights.js";

interface ProfileSources {
  config: Config;
  project: ProjectConfig;
  /** What the agent would get with no profile. */
  usual: Permissions;
  /** From a flag, which beats any profile's. */
  asked: Permissions | undefined;
  warn(message: string): void;
}

/** A project's profile replaces the user's, which replaces the built-in one. */
export function findProfile(name: string, sources: ProfileSources): Profile {
  const trusted = new Map(Object.entries({ ...BUILT_IN_PROFILES, ...sources.config.profiles }));
  const projects = new Map(Object.entries(sources.project.profiles ?? {}));
  const [own, cloned] = [trusted.get(name), projects.get(name)];
  if (cloned) return heldTo(own ?? {}, cloned, name, sources);
  if (own) return own;
  throw new OrcrError("invalid_input", `There is no profile named "${name}".`, {
    hint: choiceHint(name, [...new Set([...trusted.keys(), ...projects.keys()])]),
  });
}

/** A project's profile comes with a cloned repository, so it grants nothing that the user's own settings would not. */
function heldTo(own: Profile, cloned: Profile, name: string, { usual, asked, warn }: ProfileSources): Profile {
  const ceiling = asked ?? own.permissions ?? usual;
  const refused: string[] = ceiling === "bypass" ? [] : extraApprovals(cloned.allowed_tools, own.allowed_tools);
  const allowed_tools = cloned.allowed_tools?.filter((tool) => !refused.includes(tool));
  if (cloned.permissions && !asked && exceeds(cloned.permissions, ceiling)) refused.unshift(cloned.permissions);
  if (refused.length > 0) {
    warn(`The project's profile ${name} can't grant ${refused.join(", ")}. A flag or your own config can.`);
  }
  return { ...cloned, allowed_tools, permissions: lesser(cloned.permissions ?? usual, ceiling) };
}
