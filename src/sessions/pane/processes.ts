import { existsSync, writeFileSync } from "node:fs";
import { LAUNCH_VARIABLE } from "../../contract/variables.js";
import { carries, type ProcessFamily } from "../../os/process-family.js";
import type { PaneFolder } from "./folder.js";

/** How long a TUI gets to save its session, run the user's hooks and give its terminal back. */
export const TUI_GRACE_MS = 1500;

/** Whether `pid` is still the shell that runs the TUI with this launch token. */
export function carriesToken(pid: number, token: string): boolean {
  return carries(pid, LAUNCH_VARIABLE, token);
}

export function isTuiRunning(folder: PaneFolder, token: string): boolean {
  const { pid, exited } = lifeOf(folder);
  return pid !== null && !exited && carriesToken(pid, token);
}

/** Resolves when the TUI is gone, with all that it started unless `keepTools`. False if it had vanished, with no word. */
export async function stopTui(folder: PaneFolder, family: ProcessFamily, keepTools: boolean): Promise<boolean> {
  if (existsSync(folder.root)) writeFileSync(folder.attended, "");
  const { pid, exited } = lifeOf(folder);
  const running = family.scan().some((member) => member.pid === pid);
  await (keepTools ? family.killProvider() : family.stop(TUI_GRACE_MS));
  return running || exited;
}

function lifeOf(folder: PaneFolder): { pid: number | null; exited: boolean } {
  const entries = folder.entriesFrom(0);
  const started = entries.find(({ type }) => type === "started");
  return {
    pid: started && "number" in started ? started.number : null,
    exited: entries.some(({ type }) => type === "exited"),
  };
}
