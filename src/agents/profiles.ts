import { BUILT_IN_PROFILES, type Config } from "../config/defaults.js";
import type { Profile, ProjectConfig } from "../config/schema.js";
import { OrcrError } from "../contract/errors.js";
import { choiceHint } from "../contract/suggest.js";
import type { Permissions } from "../contract/vocabulary.js";
import { lesser } from "./rights.js";

/** A project's profile replaces the user's, which replaces the built-in one; but it can't raise permissions. */
export function findProfile(name: string, config: Config, project: ProjectConfig, usual: Permissions): Profile {
  const trusted = new Map(Object.entries({ ...BUILT_IN_PROFILES, ...config.profiles }));
  const projects = new Map(Object.entries(project.profiles ?? {}));
  const [own, cloned] = [trusted.get(name), projects.get(name)];
  if (cloned) return { ...cloned, permissions: lesser(cloned.permissions ?? usual, own?.permissions ?? usual) };
  if (own) return own;
  throw new OrcrError("invalid_input", `There is no profile named "${name}".`, {
    hint: choiceHint(name, [...new Set([...trusted.keys(), ...projects.keys()])]),
  });
}
