import type { Pane } from "../shared/driver.js";

/** Starts the name of a session that shows one pane to one viewer. No workspace's name has a slash. */
export const VIEW_PREFIX = "view/";
export const LABEL_OPTION = "@orcr_label";

/** Identifies a pane's process. Its id alone doesn't: a new server counts from 0 again, and a respawn keeps the id. */
export const TERMINAL_FORMAT = "#{pane_id}-#{pane_pid}-#{start_time}";
export const PANE_FORMAT = [TERMINAL_FORMAT, "#{session_name}", `#{${LABEL_OPTION}}`].join("\t");

export function paneIdOf(terminal: string): string {
  return terminal.replace(/-.*/s, "");
}

/** Reads lines of `PANE_FORMAT`. */
export function parsePanes(printed: string): Pane[] {
  return printed.split("\n").flatMap((line) => {
    const [terminal, workspace = "", label] = line.split("\t");
    if (!terminal || workspace.startsWith(VIEW_PREFIX)) return [];
    return { id: paneIdOf(terminal), terminal, workspace, label: label || null };
  });
}
