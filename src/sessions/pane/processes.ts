import { existsSync, writeFileSync } from "node:fs";
import { LAUNCH_VARIABLE } from "../../contract/variables.js";
import { carries, type ProcessFamily } from "../../os/processes/family.js";
import type { PaneFolder } from "./folder.js";

/** How long a TUI gets to save its session, run the user's hooks and give its terminal back. */
export const TUI_GRACE_MS = 1500;

/** Whether `pid` is still the shell that runs the TUI with this launch token. */
export function hasLaunchToken(pid: number, token: string): boolean {
  return carries(pid, LAUNCH_VARIABLE, token);
}

export function isTuiRunning(folder: PaneFolder, token: string): boolean {
  const { pid, exited } = recordedProcess(folder);
  return pid !== undefined && !exited && hasLaunchToken(pid, token);
}

/** Stops the TUI, and its tools unless `keepTools`. False if it was already gone with no exit in the journal. */
export async function stopTui(folder: PaneFolder, family: ProcessFamily, keepTools: boolean): Promise<boolean> {
  // Keeps the launcher from starting the watcher when the TUI exits.
  if (existsSync(folder.root)) writeFileSync(folder.runnerMarker, "");
  const { pid, exited } = recordedProcess(folder);
  const running = family.scan().some((member) => member.pid === pid);
  await (keepTools ? family.killProvider() : family.stop(TUI_GRACE_MS));
  return running || exited;
}

function recordedProcess(folder: PaneFolder): { pid?: number; exited: boolean } {
  const entries = folder.entriesFrom(0);
  return {
    pid: entries.find((entry) => entry.type === "started")?.pid,
    exited: entries.some(({ type }) => type === "exited"),
  };
}
