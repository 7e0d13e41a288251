import { tailOf } from "../../contract/clip.js";
import { failure, toFailure } from "../../contract/errors.js";
import type { Ending } from "../../contract/session.js";
import { readOwnFile } from "../../os/files.js";
import { SIGNALLED } from "../../os/shell.js";
import { failed } from "../../providers/shared/endings.js";
import { STDERR_TAIL_CHARS } from "../../providers/shared/stdio-process.js";
import type { Tui } from "../../providers/shared/tui.js";
import { tidy } from "./dialog.js";
import type { PaneFolder } from "./folder.js";

// The ways in which a turn in a pane ends without the provider's word.

export function endingOfThrown(thrown: unknown): Ending {
  return failed(toFailure(thrown));
}

/** `code` is null if the pane vanished with no word of how. Only a TUI that exits with an error has failed. */
export function endingOfExit(tui: Tui, folder: PaneFolder, code: number | null, screen: string): Ending {
  if (code === null) return failed(failure("agent_lost", "Its pane is gone"));
  if (code === 0 || code > SIGNALLED) return failed(failure("agent_lost", "Its TUI was closed"));
  const stderr = tailOf(readOwnFile(folder.stderr) ?? "", STDERR_TAIL_CHARS).trim() || tidy(screen);
  return tui.endingOfExit({ how: `exited with code ${code}`, code, stderr });
}

export function hungStart(program: string, ms: number, screen: string): Ending {
  return failed(
    failure("agent_failed", `${program} did not take a prompt within ${ms} ms.`, {
      hint: "details.screen shows what it was doing. Run it by hand to see more, or raise start_timeout in config.",
      details: { start_timeout_ms: ms, screen: tidy(screen) },
    }),
  );
}

export function strayedSession(expected: string, got: string): Ending {
  return failed(
    failure("continuity_unverified", `The TUI has session ${got} open, and not ${expected}.`, {
      hint: "Resume the agent with --recover, which opens its own session in a new pane.",
      details: { expected, got },
    }),
  );
}
