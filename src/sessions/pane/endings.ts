import { basename } from "node:path";
import { tailOf } from "../../contract/clip.js";
import { failure } from "../../contract/errors.js";
import type { Ending } from "../../contract/session.js";
import { readOwnFile } from "../../os/files.js";
import { SIGNALLED } from "../../os/shell.js";
import { failed, STDERR_TAIL_CHARS } from "../../providers/shared/endings.js";
import type { Tui } from "../../providers/shared/tui.js";
import type { PaneFolder } from "./folder.js";
import { screenText } from "./screen.js";
import type { TurnSettings } from "./session.js";

// The endings that orcr gives a turn in a pane when the provider reports none.

/** `code` is null if the journal has none. A TUI that was quit or signalled is lost; one that exits with an error failed. */
export function endingOfExit(tui: Tui, folder: PaneFolder, code: number | null, screen: string): Ending {
  if (code === null) return failed(failure("agent_lost", "Its pane is gone"));
  if (code === 0 || code > SIGNALLED) return failed(failure("agent_lost", "Its TUI was closed"));
  // The cause may be on the screen while stderr has only a wrapper's banner.
  const printed = [screenText(screen), readOwnFile(folder.stderr) ?? ""].join("\n");
  const stderr = tailOf(printed, STDERR_TAIL_CHARS).trim();
  return tui.endingOfExit({ how: `exited with code ${code}`, code, stderr });
}

export function startTimedOut({ launch, startTimeoutMs: ms }: TurnSettings, screen: string): Ending {
  return failed(
    failure("agent_failed", `${basename(launch.command[0] ?? "")} did not take a prompt within ${ms} ms.`, {
      hint: "details.screen shows what it was doing. Run it by hand to see more, or raise start_timeout in config.",
      details: { start_timeout_ms: ms, screen: screenText(screen) },
    }),
  );
}

export function wrongSession(expected: string, got: string): Ending {
  return failed(
    failure("continuity_unverified", `The TUI has session ${got} open, and not ${expected}.`, {
      hint: "Resume the agent with --recover, which opens its own session in a new pane.",
      details: { expected, got },
    }),
  );
}
