import { errorOf } from "../../../contract/errors.js";
import type { Launch } from "../../shared/session.js";
import type { HookKind, TuiCommand, TuiSetup } from "../../shared/tui.js";
import { requestOnce } from "../protocol/connection.js";
import {
  instructionsDigest,
  invocation,
  NO_SCHEDULING,
  needsConfirming,
  sandboxesEveryCommand,
  serversOf,
  settingsFailure,
  systemPrompt,
} from "../settings/launch.js";
import { boundsSettings, noteNoExclusions } from "../settings/sandbox.js";

const HOOKS: Record<string, HookKind> = {
  SessionStart: "note",
  UserPromptSubmit: "prompt",
  PermissionRequest: "hold",
  Stop: "note",
  StopFailure: "note",
};
const AUTOMATION_ENVIRONMENT = {
  // Claude would attach any file that a prompt, or an agent's mail, names as `@path`.
  CLAUDE_CODE_DISABLE_FILE_MENTIONS: "1",
  // In its mode for screen readers Claude draws no prompt box. The variable takes precedence over the setting.
  CLAUDE_AX_SCREEN_READER: "0",
  ...NO_SCHEDULING,
};
/** Skips the trust dialog: orcr has decided what the project may load, and accepting would save trust for the user. */
const NO_TRUST_DIALOG = { CLAUDE_CODE_SANDBOXED: "1" };

/** By default Claude would stop waiting for the answer to a pending request after ten minutes. */
const HOOK_TIMEOUT_S = 14 * 24 * 3600;

export async function command(launch: Launch, { file, hooks }: TuiSetup): Promise<TuiCommand> {
  const { args, env } = invocation(launch);
  const settings = {
    ...boundsSettings(launch),
    // The caller has asked for bypass, and headless Claude doesn't ask again either.
    ...(launch.permissions === "bypass" && { skipDangerousModePermissionPrompt: true }),
    // Headless Claude starts the servers of a project that it loads without asking, too.
    ...(launch.loadsProject && { enableAllProjectMcpServers: true }),
    ...(hooks && automationSettings(hooks)),
  };
  args.push(`--settings=${file("settings.json", JSON.stringify(settings))}`);
  if (needsConfirming(launch)) await confirmSettings({ ...launch, env }, args);
  // Without a name, Claude spends model requests on making one up.
  args.push(`--name=${env.ORCR_PATH}`);
  const added = systemPrompt(launch);
  if (added) args.push(`--append-system-prompt-file=${file("persona.txt", added)}`);
  if (Object.keys(launch.mcpServers).length > 0) {
    args.push(`--mcp-config=${file("mcp.json", JSON.stringify({ mcpServers: serversOf(launch) }))}`);
  }
  const memo = launch.session.mode === "new" ? instructionsDigest(launch) : undefined;
  return {
    argv: [...launch.command, ...args],
    env: { ...env, ...NO_TRUST_DIALOG, ...(hooks && AUTOMATION_ENVIRONMENT) },
    memo,
  };
}

/** The TUI can't be asked which settings it has applied, so a headless Claude is. */
async function confirmSettings(launch: Launch, args: string[]): Promise<void> {
  const choices = args.filter((arg) => /^--(model|effort|settings)=/.test(arg));
  const reply = await requestOnce(launch, "get_settings", choices);
  const refusal = settingsFailure(launch, reply);
  if (refusal) throw errorOf(refusal);
  // The reply leaves out a project's settings, whose exclusions Claude ignores only under workspace.
  if ((!launch.loadsProject || launch.permissions === "workspace") && sandboxesEveryCommand(reply))
    noteNoExclusions(launch);
}

function automationSettings(commands: Record<HookKind, string>): object {
  const hooks = Object.entries(HOOKS).map(([event, kind]) => [
    event,
    [{ hooks: [{ type: "command", command: commands[kind], timeout: HOOK_TIMEOUT_S }] }],
  ]);
  return {
    hooks: Object.fromEntries(hooks),
    // Each of these has Claude ask the model between turns. A suggestion also looks like a draft.
    autoContinueAtUsageLimit: false,
    awaySummaryEnabled: false,
    promptSuggestionEnabled: false,
    // Vim mode gives Esc and the clearing keys other meanings.
    editorMode: "normal",
  };
}
