import { lstatSync, rmdirSync, rmSync } from "node:fs";
import { dirname } from "node:path";
import type { Effect } from "../../core/transaction/effects.js";
import type { Environment } from "../../os/environment.js";
import { makePrivateDirectory } from "../../os/files.js";
import { LASTING_FILES } from "../../os/home.js";
import { parseJson } from "../../os/json/json.js";
import { ring } from "../../os/locks/bell.js";
import { detach, ownProgram, roleOf } from "../../os/processes/programs.js";
import type { TrashRow } from "../../store/trash.js";
import { vaultFile } from "../../store/vault.js";
import { keepAlarm } from "./alarm.js";
import type { Runtime } from "./runtime.js";
import { releaseSpareRunner } from "./spare-runner.js";

export function perform(runtime: Runtime, effect: Effect): unknown {
  const { home, store, ownEnvironment } = runtime;
  switch (effect.type) {
    case "StartWorker":
      if (releaseSpareRunner(effect.token)) return;
      return detach(
        [...ownProgram(effect.kind), effect.token],
        roleOf(effect),
        ownEnvironment,
        home.stderrFile(effect.token),
      );
    case "StartExporter": {
      const { collector } = effect;
      const settings = parseJson(store.vault.read(vaultFile("collectors", collector)) ?? "") as Environment | undefined;
      return detach([...ownProgram("exporter"), collector], `exporter:${collector}`, {
        ...ownEnvironment,
        ...settings,
      });
    }
    case "WakeRunners":
      return ring(home.runnerBell);
    case "WakeWaiters":
      return ring(home.bell);
    case "SetAlarm":
      return keepAlarm(runtime);
    case "MakeDataDirectory":
      return makePrivateDirectory(home.dataDir(effect.node));
    case "RemoveData":
      return removeData(runtime, effect.node);
    case "RemoveLock":
      return rmSync(home.lockFile(effect.token), { force: true });
    case "RemoveStderr":
      return rmSync(home.stderrFile(effect.token), { force: true });
  }
}

/** Deletes the files of a deleted node. False if its data directory must stay for now. */
export function removeData({ home, store }: Runtime, node: TrashRow): boolean {
  // Its hook may have yet to read them.
  if (store.hooks.anyFor(node.id)) return false;
  for (const kind of LASTING_FILES) removeIfThere(home.lastingFile(kind, node.id));
  for (const folder of [home.tmuxDir(node.id), home.changesDir(node.id)]) removeIfThere(folder);
  // An id is a valid segment, so another node's path may lead through this directory.
  if (store.agents.paths({ prefix: `${node.path}/${node.id}` }).length > 0) return false;
  const directory = home.dataDir(node);
  removeIfThere(directory);
  try {
    for (let folder = dirname(directory); folder !== home.path("data"); folder = dirname(folder)) rmdirSync(folder);
  } catch {
    // The first folder above it that is still in use ends the climb.
  }
  return true;
}

/** Most of a node's files never existed, and `rmSync` is slow to find that out. */
function removeIfThere(path: string): void {
  if (lstatSync(path, { throwIfNoEntry: false })) rmSync(path, { recursive: true, force: true });
}
