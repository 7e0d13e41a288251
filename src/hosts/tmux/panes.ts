import type { Pane } from "../shared/driver.js";

/** Sessions that show one pane to one viewer. A workspace's name has no slash. */
export const VIEW_PREFIX = "view/";
export const LABEL_OPTION = "@orcr_label";

/** A new server counts pane ids from 0 again, and a respawned pane keeps its id. */
export const TERMINAL_FORMAT = "#{pane_id}-#{pane_pid}-#{start_time}";
export const PANE_FORMAT = [TERMINAL_FORMAT, "#{session_name}", `#{${LABEL_OPTION}}`].join("\t");

export function paneIdOf(terminal: string): string {
  return terminal.replace(/-.*/s, "");
}

/** Reads lines of `PANE_FORMAT`. */
export function parsePanes(printed: string): Pane[] {
  return printed
    .split("\n")
    .filter(Boolean)
    .map(parsePane)
    .filter(({ workspace }) => !workspace.startsWith(VIEW_PREFIX));
}

function parsePane(line: string): Pane {
  const [terminal = "", workspace = "", label] = line.split("\t");
  return { id: paneIdOf(terminal), terminal, workspace, label: label || null };
}
