import { shellWords } from "../../../os/shell.js";
import type { Launch } from "../../shared/session.js";
import type { TuiCommand, TuiSetup } from "../../shared/tui.js";
import { withoutLauncher } from "../protocol/launcher.js";
import { approvalPolicyOf, configFlags, type Overrides, sandboxOf, systemPrompt } from "../settings/overrides.js";
import { projectTrust, trusted } from "../settings/trust.js";
import { type Preflight, preflight } from "./preflight.js";
import { publicOverrides } from "./public-overrides.js";
import { logSettings } from "./reroutes.js";

const DEFAULT_STATUS_LINE = ["model-with-reasoning", "current-dir"];

export async function command(launch: Launch, setup: TuiSetup): Promise<TuiCommand> {
  const { cwd, model } = launch;
  const hooks = hooksOf(launch, setup);
  const hookCount = Object.keys(hooks).length;
  const hooking = hookCount > 0 ? { "features.hooks": true, ...hooks } : {};
  const sandbox = sandboxOf(launch);
  // Accepting Codex's own dialog about the folder would write to config.toml.
  const trust = launch.bounds ? projectTrust(launch) : { projects: trusted([cwd]) };
  const found = await preflight(launch, { ...hooking, ...trust }, hookCount);
  const { overrides, env } = publicOverrides(launch, found.user, setup);
  const log = setup.hooks && logSettings(launch.env, setup);
  const program = withoutLauncher(launch);
  const argv = [
    ...program.command,
    ...(found.threadId === null ? [] : ["resume", found.threadId]),
    // The shared daemon would outlive the pane, and give its tools the environment of whichever agent came first.
    "--no-daemon",
    `--cd=${cwd}`,
    ...(sandbox === null ? [] : [`--sandbox=${sandbox}`]),
    `--ask-for-approval=${approvalPolicyOf(launch)}`,
    ...(model === null ? [] : [`--model=${model}`]),
    ...configFlags({
      ...overrides,
      ...hooking,
      ...((launch.bounds || !found.distrusted) && trust),
      ...(setup.hooks && automationSettings(found)),
      ...log?.overrides,
      "hooks.state": found.hookTrust,
      approvals_reviewer: "user",
    }),
  ];
  return { argv, env: { ...program.env, ...env, ...log?.env } };
}

/** Turns off the dialogs and input features that would get in the way when orcr types. */
function automationSettings({ upgrades, statusLine }: Preflight): Overrides {
  return {
    check_for_update_on_startup: false,
    "notice.model_migrations": upgrades,
    "notice.hide_rate_limit_model_nudge": true,
    "tui.status_line": [...new Set(["thread-id", ...(statusLine ?? DEFAULT_STATUS_LINE)])],
    // Codex counts in config.toml how often it has shown an announcement, which nobody would read here.
    "tui.show_tooltips": false,
    // It would have the model sum up the conversation after the turn.
    "tui.auto_recap": false,
    "tui.vim_mode_default": false,
    // Otherwise quick keys count as a paste, in which Enter is a line break.
    "tui.disable_paste_burst": true,
  };
}

/** orcr ends the wait itself, after `question_hold`. */
const APPROVAL_TIMEOUT_SEC = 365 * 24 * 3600;

/** The hooks that a launch adds to the user's. None marks a turn's end, since Stop misses errors and Esc. */
function hooksOf(launch: Launch, { hooks, file }: TuiSetup): Overrides {
  const { session, env } = launch;
  const added: Overrides = {};
  const add = (event: string, handler: object, matcher = ""): void => {
    added[`hooks.${event}`] = [{ matcher, hooks: [{ type: "command", ...handler }] }];
  };
  if (hooks) {
    const statusMessage = `Needs approval: orcr agent answer /${env.ORCR_PATH} --allow or --deny`;
    add("UserPromptSubmit", { command: hooks.prompt });
    add("PermissionRequest", { command: hooks.hold, timeout: APPROVAL_TIMEOUT_SEC, statusMessage });
  }
  const additionalContext = systemPrompt(launch);
  if (additionalContext) {
    // A hook adds the system prompt, since a setting would show in argv. A resumed thread already has it as a message.
    const output = { hookSpecificOutput: { hookEventName: "SessionStart", additionalContext } };
    const command = shellWords("/bin/cat", file("persona.json", JSON.stringify(output)));
    add("SessionStart", { command, additionalContextLimit: 0 }, session.mode === "new" ? "" : "startup|clear|compact");
  }
  return added;
}
