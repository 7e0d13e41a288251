import { existsSync, writeFileSync } from "node:fs";
import { LAUNCH_VARIABLE } from "../../contract/variables.js";
import { carries, ProcessFamily } from "../../os/process-family.js";
import { readProcessTable } from "../../os/process-table.js";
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

/** Resolves when the TUI and all that it started are gone. False if it had vanished already, with no word of how. */
export async function stopTui(folder: PaneFolder, token: string): Promise<boolean> {
  if (existsSync(folder.root)) writeFileSync(folder.attended, "");
  const { pid, exited } = lifeOf(folder);
  const family = new ProcessFamily(LAUNCH_VARIABLE, token);
  const running = family.scan().some((member) => member.pid === pid);
  await family.stop(TUI_GRACE_MS);
  return running || exited;
}

/** Stops what the TUI's tools have left running. Each tool has a session of its own; its MCP servers share its. */
export async function stopTools(token: string, pid: number): Promise<void> {
  await new ProcessFamily(LAUNCH_VARIABLE, token).stop(undefined, readProcessTable(pid)[0]?.group);
}

function lifeOf(folder: PaneFolder): { pid: number | null; exited: boolean } {
  const entries = folder.entriesFrom(0);
  const started = entries.find(({ type }) => type === "started");
  return {
    pid: started && "number" in started ? started.number : null,
    exited: entries.some(({ type }) => type === "exited"),
  };
}
