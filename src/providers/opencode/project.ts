import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { userHome } from "../../os/environment.js";
import { realPathOf } from "../../os/files.js";
import { isObject } from "../../os/json.js";
import { refuseUntrusted } from "../acp/setup.js";
import type { Installation } from "../shared/provider.js";
import { configsIn, readConfig, withConfig } from "./config.js";

/** What version 1 runs or downloads from a project's config even when it is told to leave that out. */
const ALWAYS_LOADED = ["plugin", "plugins", "reference", "references"];

/** Gives the installation with variables that keep it from the project's settings, or throws where none can. */
export function withoutProject<Source extends Installation>(source: Source, major: number): Source {
  if (major === 1) refuseUntrusted("opencode 1", pluginsAbove(source), "opencode 2 or another provider");
  const env = {
    ...source.env,
    // Those that the user has turned on would run the project's programs, with its settings.
    ...withConfig(source.env, { formatter: false, lsp: false }),
    OPENCODE_DISABLE_PROJECT_CONFIG: "1",
    OPENCODE_CONFIG_PROJECT_DISABLE: "1",
  };
  return { ...source, env };
}

/** The plugins that it would load, up to the root of the repository or file system. Those in HOME are the user's. */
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
