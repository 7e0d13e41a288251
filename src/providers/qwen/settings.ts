import { dirname, join } from "node:path";
import { z } from "zod/v3";
import { type Environment, expandHome, userHome } from "../../os/environment.js";
import { writePrivateFile } from "../../os/files.js";
import { merged, readConfig, readEnvFile } from "../acp/confinement.js";

const SYSTEM_SETTINGS =
  process.platform === "darwin"
    ? "/Library/Application Support/QwenCode/settings.json"
    : "/etc/qwen-code/settings.json";

/** The version of its format. It rewrites a file of settings that has an older one, or none. */
export const SETTINGS_VERSION = 4;

const settingsSchema = z
  .object({
    env: z.record(z.string()).catch({}),
    context: z.object({ includeDirectories: z.array(z.string()) }).catch({ includeDirectories: [] }),
  })
  .catch({ env: {}, context: { includeDirectories: [] } });

function qwenFolder(env: Environment): string {
  return expandHome(env.QWEN_HOME || "~/.qwen", env);
}

export function userEnvFiles(env: Environment): string[] {
  return [qwenFolder(env), join(userHome(env), ".qwen"), userHome(env)].map((folder) => join(folder, ".env"));
}

/** The variables that the user's own files give it, and the folders that they add to each search. */
export function userSettings(env: Environment): { variables: Environment; folders: string[] } {
  const settings = settingsSchema.parse(readConfig(join(qwenFolder(env), "settings.json")));
  const variables: Environment = Object.assign({}, settings.env, ...userEnvFiles(env).map(readEnvFile));
  return { variables, folders: settings.context.includeDirectories };
}

/** Writes settings that rank as an administrator's, above the user's and the project's. Any real ones are kept. */
export function overrideSettings(env: Environment, folder: string, ...more: object[]): Environment {
  const system = env.QWEN_CODE_SYSTEM_SETTINGS_PATH || SYSTEM_SETTINGS;
  const file = join(folder, "settings.json");
  writePrivateFile(file, JSON.stringify(more.reduce(merged, readConfig(system) ?? { $version: SETTINGS_VERSION })));
  return {
    QWEN_CODE_SYSTEM_SETTINGS_PATH: file,
    QWEN_CODE_SYSTEM_DEFAULTS_PATH: env.QWEN_CODE_SYSTEM_DEFAULTS_PATH || join(dirname(system), "system-defaults.json"),
  };
}
