import type { Launch } from "../../shared/session.js";
import type { TuiCommand, TuiSetup } from "../../shared/tui.js";
import { configFlags } from "../settings/flags.js";
import { approvalPolicyOf, type Overrides, sandboxOf } from "../settings/overrides.js";
import { projectTrust, trusted } from "../settings/trust.js";
import { hooksOf } from "./hooks.js";
import { type Survey, survey } from "./preflight.js";
import { logSettings } from "./reroutes.js";
import { publicOverrides } from "./secrets.js";

const DEFAULT_STATUS_LINE = ["model-with-reasoning", "current-dir"];

export async function command(launch: Launch, setup: TuiSetup): Promise<TuiCommand> {
  const { cwd, model } = launch;
  const hooks = hooksOf(launch, setup);
  const hookCount = Object.keys(hooks).length;
  const hooking = hookCount > 0 ? { "features.hooks": true, ...hooks } : {};
  const sandbox = sandboxOf(launch);
  // Accepting Codex's own dialog about the folder would write to config.toml.
  const trust = launch.bounds ? projectTrust(launch) : { projects: trusted([cwd]) };
  const found = await survey(launch, { ...hooking, ...trust }, hookCount);
  const { overrides, env } = publicOverrides(launch, found.user, setup);
  const log = setup.hooks && logSettings(launch.env, setup);
  const argv = [
    ...launch.command,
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
      ...(setup.hooks && unattended(found)),
      ...log?.overrides,
      "hooks.state": found.hookTrust,
      approvals_reviewer: "user",
    }),
  ];
  return { argv, env: { ...launch.env, ...env, ...log?.env } };
}

/** What lets a program do the typing. */
function unattended({ upgrades, statusLine }: Survey): Overrides {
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
