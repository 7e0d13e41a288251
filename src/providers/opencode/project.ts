import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { OrcrError } from "../../contract/errors.js";
import { userHome } from "../../os/environment.js";
import { realPathOf } from "../../os/files.js";
import { isObject } from "../../os/json.js";
import type { Installation } from "../shared/provider.js";
import { configsIn, readConfig, withConfig } from "./config.js";

/** What version 1 runs or downloads from a project's config even when it is told to leave that out. */
const ALWAYS_LOADED = ["plugin", "plugins", "reference", "references"];

/** Gives the installation with variables that keep it from the project's settings, or throws where none can. */
export function withoutProject<Source extends Installation>(source: Source, major: number): Source {
  const found = major === 1 ? pluginsAbove(source) : [];
  if (found.length > 0) {
    throw new OrcrError("unsupported", `The project is not trusted, and opencode 1 would load ${found.join(", ")}.`, {
      hint: "Read those and pass --trust-project, or use opencode 2 or another provider.",
      details: { files: found },
    });
  }
  const env = {
    ...source.env,
    // Those that the user has turned on would run the project's programs, with its settings.
    ...withConfig(source.env, { formatter: false, lsp: false }),
    OPENCODE_DISABLE_PROJECT_CONFIG: "1",
    OPENCODE_CONFIG_PROJECT_DISABLE: "1",
  };
  return { ...source, env };
}

/** It looks up to the root of the repository, or else of the file system. What is in HOME is the user's own. */
function pluginsAbove({ cwd, env }: Installation): string[] {
  const found: string[] = [];
  const names = (config: unknown): boolean => isObject(config) && ALWAYS_LOADED.some((key) => key in config);
  for (let folder = cwd; ; folder = dirname(folder)) {
    if (folder !== realPathOf(userHome(env))) {
      const own = join(folder, ".opencode");
      found.push(...[join(own, "plugin"), join(own, "plugins")].filter(existsSync));
      found.push(...[folder, own].flatMap(configsIn).filter((file) => names(readConfig(file))));
    }
    if (folder === dirname(folder) || existsSync(join(folder, ".git"))) return found;
  }
}
