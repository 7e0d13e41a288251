import { randomUUID } from "node:crypto";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { z } from "zod/v3";
import { type Environment, userHome } from "../../os/environment.js";
import { hasContent, isSpecialFile, projectFolders, realPathOf, writePrivateFile } from "../../os/files.js";
import { readJsonFile } from "../../os/json/json.js";
import { secretVariables } from "../../os/secrets/secrets.js";
import type { Setup } from "../acp/adapter.js";
import { envFilesAbove, noticesWithoutMcp, readEnvFile, withholdFromBash } from "../acp/confinement.js";
import { refuseUntrusted } from "../acp/setup.js";
import type { Installation } from "../shared/provider.js";
import type { Launch } from "../shared/session.js";
import { PROJECT_SETTINGS } from "./files.js";
import { overrideSettings, SETTINGS_VERSION, userEnvFiles, userSettings } from "./settings.js";
import { logFolder } from "./watcher.js";

// Like Gemini, which it began as, Qwen Code has one switch for a project, and loads no MCP server without it. So it is
// told to trust a project that has nothing for it to load.

/** These need a person, or go on after it has said that the turn is over. */
const NEVER = [
  ...["ask_user_question", "enter_plan_mode", "exit_plan_mode", "propose_goal", "get_goal", "update_goal"],
  ...["agent", "list_agents", "send_message", "create_sub_session", "team_create", "workflow", "monitor"],
];
const EVERY_MODE = {
  permissions: { deny: NEVER },
  experimental: { cron: false, emitToolUseSummaries: false },
  memory: { enableManagedAutoMemory: false, enableManagedAutoDream: false, enableAutoSkill: false },
  ui: { enableFollowupSuggestions: false },
};

const CONFINED = {
  permissions: {
    // A rule that asks beats one that allows. The first also covers its searches.
    ask: ["read_file", "edit", "write_file", "run_shell_command", "web_fetch", "web_search", "mcp__*"],
    // These reach files, programs or hosts, and don't show orcr which.
    deny: [
      ...["glob", "exec", "lsp", "save_memory", "notebook_edit", "zoom_image", "display_image", "image_gen"],
      ...["enter_worktree", "exit_worktree", "artifact", "record_artifact", "record_source"],
    ],
  },
  // Its glob follows links, so it lists files a folder at a time instead.
  tools: { codeModeOnly: false, listDirectory: { enabled: true } },
  omni: { enabled: false },
  // An editor's trust in the folder would beat orcr's.
  ide: { enabled: false },
};

/** It follows links and imports in a project's instructions, so it looks for a name that no file has, and gets orcr's note. */
const UNTRUSTED = { context: { fileName: `${randomUUID()}.md` }, skills: { disabledLevels: ["project"] } };
const TRUSTING = { security: { folderTrust: { enabled: false } } };

export function setUp(launch: Launch, folder: string): Setup {
  const { bounds, loadsProject, cwd, env, model } = launch;
  // Choosing a model over the protocol would save it as the user's default.
  const args = [
    ...(model ? [`--model=${model}`] : []),
    "--openai-logging",
    `--openai-logging-dir=${logFolder(folder)}`,
  ];
  const setup = { hasModel: true, mode: bounds ? "default" : "yolo", args };
  if (!bounds) return { ...setup, env: overrideSettings(env, folder, EVERY_MODE, TRUSTING) };

  const foreign = loadsProject ? [] : envFilesAbove(cwd, ".qwen").filter((file) => !userEnvFiles(env).includes(file));
  const isDistrusted =
    !loadsProject && (hasOwnSettings(launch) || foreign.some((file) => file.endsWith("/.qwen/.env")));
  const excluded = { advanced: { excludedEnvVars: foreign.flatMap((file) => Object.keys(readEnvFile(file))) } };
  const settings = [EVERY_MODE, CONFINED, ...(loadsProject ? [] : [UNTRUSTED, excluded])];
  const withheld = [...bounds.withheld, ...secretVariables(userSettings(env).variables)];
  return {
    ...setup,
    env: {
      ...(isDistrusted
        ? distrusting(launch, folder, ...settings)
        : overrideSettings(env, folder, ...settings, TRUSTING)),
      ...withholdFromBash(withheld, "QWEN_CODE", folder),
      // In its container, or in either of these modes, it wouldn't apply orcr's settings.
      ...{ QWEN_SANDBOX: "false", QWEN_CODE_SAFE_MODE: "false", QWEN_CODE_SIMPLE: "false" },
    },
    notices: [
      ...(isDistrusted ? noticesWithoutMcp("qwen", launch, "the project is not trusted") : []),
      ...(foreign.length > 0 ? [`The project is not trusted, so qwen runs without ${foreign.join(", ")}.`] : []),
    ],
  };
}

export async function withoutProject<Source extends Installation>(source: Source, folder: string): Promise<Source> {
  return { ...source, env: { ...source.env, ...distrusting(source, folder, EVERY_MODE, UNTRUSTED) } };
}

function hasOwnSettings({ cwd, env }: Installation): boolean {
  const folders = projectFolders(cwd).filter((folder) => folder !== realPathOf(userHome(env)));
  return folders.some((folder) => PROJECT_SETTINGS.some((name) => hasContent(join(folder, name))));
}

/** The variables that turn its trust in the cwd off. */
function distrusting(installation: Installation, folder: string, ...settings: object[]): Environment {
  const { cwd, env } = installation;
  refuseUntrusted("qwen", touchedWithoutTrust(installation), "another provider");
  const file = join(folder, "trusted-folders.json");
  writePrivateFile(file, JSON.stringify({ [cwd]: "DO_NOT_TRUST" }));
  return {
    ...overrideSettings(env, folder, ...settings, {
      security: { folderTrust: { enabled: true } },
      ide: { enabled: false },
    }),
    QWEN_CODE_TRUSTED_FOLDERS_PATH: file,
  };
}

const currentSchema = z.object({ $version: z.number().min(SETTINGS_VERSION) });

/**
 * Even without trust it reads these two files, wherever they link to. It rewrites settings that are old, and copies
 * and empties any that it can't parse.
 */
function touchedWithoutTrust({ cwd, env }: Installation): string[] {
  if (cwd === realPathOf(userHome(env))) return [];
  const [settings, language] = [join(cwd, ".qwen/settings.json"), join(cwd, ".qwen/output-language.md")];
  const isRewritten = (file: string): boolean =>
    file === settings && (isSpecialFile(file) || !currentSchema.safeParse(readJsonFile(file)).success);
  return [settings, language].filter((file) => existsSync(file) && (realPathOf(file) !== file || isRewritten(file)));
}
