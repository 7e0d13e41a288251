import { shellWords } from "../../../os/shell.js";
import type { Launch } from "../../shared/session.js";
import type { TuiSetup } from "../../shared/tui.js";
import { guidance, type Overrides } from "../settings/overrides.js";

/** orcr ends the wait itself, after `question_hold`. */
const HOLD_TIMEOUT_SEC = 365 * 24 * 3600;

/** The hooks that a launch adds to the user's, one an event. None marks a turn's end: Stop misses errors and Esc. */
export function hooksOf(launch: Launch, { hooks, file }: TuiSetup): Overrides {
  const { session, env } = launch;
  const added: Overrides = {};
  const add = (event: string, handler: object, matcher = ""): void => {
    added[`hooks.${event}`] = [{ matcher, hooks: [{ type: "command", ...handler }] }];
  };
  if (hooks) {
    const statusMessage = `Needs approval: orcr agent answer /${env.ORCR_PATH} --allow or --deny`;
    add("UserPromptSubmit", { command: hooks.prompt });
    add("PermissionRequest", { command: hooks.hold, timeout: HOLD_TIMEOUT_SEC, statusMessage });
  }
  const additionalContext = guidance(launch);
  if (additionalContext) {
    // This becomes a developer message, which a thread that has had a turn holds already. A setting would be in argv.
    const output = { hookSpecificOutput: { hookEventName: "SessionStart", additionalContext } };
    const command = shellWords("/bin/cat", file("persona.json", JSON.stringify(output)));
    add("SessionStart", { command, additionalContextLimit: 0 }, session.mode === "new" ? "" : "startup|clear|compact");
  }
  return added;
}
