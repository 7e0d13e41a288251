import { randomUUID } from "node:crypto";
import { existsSync, renameSync, rmdirSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { LIMITS } from "../../contract/limits.js";
import { mayWrite } from "../../contract/vocabulary.js";
import { namesIn, removeTree } from "../../os/files.js";
import { ignoreErrors } from "../../os/ignore-errors.js";
import { backOff } from "../../os/time.js";
import type { SnapshotRow } from "../../store/snapshots.js";
import type { Runtime } from "../runtime/runtime.js";

// Each snapshot has a folder. It is needed until its turn has been measured, and the newest of a cwd stays so that
// the next needn't read the same files again.

/** It is written last, so a snapshot that has it is whole. */
export const MANIFEST = "snapshot.json";

export function folderOf({ home }: Runtime, row: Pick<SnapshotRow, "id" | "agent_id" | "folder">): string {
  return join(home.snapshotsDir(row.folder), `${row.id}-${row.agent_id}`);
}

/** The folders of the snapshots of a cwd, newest first. */
export function foldersFor({ home }: Runtime, cwd: string): string[] {
  return newestFirst(home.snapshotsDir(cwd)).map((name) => join(home.snapshotsDir(cwd), name));
}

export function dropOldSnapshots(runtime: Runtime, cwd: string): void {
  dropOld(runtime, runtime.home.snapshotsDir(cwd));
}

export function dropAllOldSnapshots(runtime: Runtime): void {
  const all = runtime.home.path("snapshots", "folders");
  for (const name of namesIn(all)) dropOld(runtime, join(all, name));
}

/** Waits until a turn that a person has just begun in the agent's pane has its snapshot, if it needs one. */
export async function untilSnapshotTaken(runtime: Runtime, agentId: string): Promise<void> {
  const isDue = (): boolean => {
    const [agent, turn] = [runtime.store.agents.find(agentId), runtime.store.turns.openOf(agentId)];
    if (!agent || turn?.origin !== "person" || turn.status !== "running" || !mayWrite(agent.settings.permissions))
      return false;
    return !existsSync(join(folderOf(runtime, { ...turn, folder: agent.settings.cwd }), MANIFEST));
  };
  const [pause, start] = [backOff(10, 50), performance.now()];
  while (isDue() && performance.now() - start < LIMITS.snapshot_ms) await sleep(pause());
}

function dropOld(runtime: Runtime, parent: string): void {
  let hasSpare = false;
  for (const name of newestFirst(parent)) {
    const row = runtime.store.snapshots.find(Number.parseInt(name, 10) || 0);
    const folder = join(parent, name);
    const isKnown = row !== null && folderOf(runtime, row) === folder;
    if (isKnown && row.open) continue;
    if (isKnown && !hasSpare && existsSync(row.folder)) hasSpare = true;
    else {
      // It is moved aside first, so that a new snapshot which takes over its files finds all of them or none.
      const aside = join(parent, `old-${randomUUID()}`);
      ignoreErrors(() => renameSync(folder, aside));
      removeTree(aside);
    }
  }
  ignoreErrors(() => rmdirSync(parent));
}

function newestFirst(parent: string): string[] {
  const idOf = (name: string): number => Number.parseInt(name, 10) || 0;
  return (ignoreErrors(() => namesIn(parent)) ?? []).sort((a, b) => idOf(b) - idOf(a));
}
