import { join } from "node:path";
import { isNeeded } from "../../core/scheduling/upkeep.js";
import { namesIn } from "../../os/files.js";
import { clearFreeLocks } from "../../os/locks/lock.js";
import { removeDeadRecords } from "../../os/processes/records.js";
import type { RunRow } from "../../store/runs.js";
import { OWNED_FOLDERS, WRITE_AHEAD } from "../../store/vault.js";
import { cleanUpSandboxes } from "../cleanup/sandboxes.js";
import { fireDueLoops } from "../runs/loops.js";
import { dispatch } from "../runtime/dispatch.js";
import { finishVaultChanges } from "../runtime/maintenance.js";
import type { Runtime } from "../runtime/runtime.js";
import { drainBacklog, msSinceBacklogWork } from "../runtime/slices.js";
import { clearTrash } from "./trash.js";

/** A process that has not worked on the backlog for this long is taken to have died or been suspended. */
const TAKE_OVER_MS = 2000;

/** The repairs that are too slow for every verb's sweep. Returns the loop runs that it started. */
export async function tick(runtime: Runtime): Promise<RunRow[]> {
  const { home, store } = runtime;
  const inVault = ["", ...OWNED_FOLDERS].flatMap((folder) =>
    namesIn(store.vault.pathOf(folder)).map((name) => join(folder, name)),
  );
  // Most are needed, and finding that out here keeps the transaction short. Only a folder has no id in its name.
  const files = inVault.filter((name) => /[0-9a-f-]{36}/.test(name) && !isNeeded(store, name));
  dispatch(runtime, { type: "Ticked", files, stderr: namesIn(home.stderrFile("")) });
  if (inVault.includes(WRITE_AHEAD)) finishVaultChanges(runtime);
  clearFreeLocks(home.path("locks"));
  removeDeadRecords(home);
  cleanUpSandboxes(runtime);
  clearTrash(runtime);
  const started = await fireDueLoops(runtime);
  const overdue = store.backlog.next() !== null || store.agents.dueForCollection(Date.now(), 1).length > 0;
  // The alarm goes off each second while work is overdue, so a tick leaves what another process is doing.
  if (overdue && msSinceBacklogWork(runtime) >= TAKE_OVER_MS) await drainBacklog(runtime, 0);
  await (await import("../worktrees/cleanup.js")).cleanUpDueWorktrees(runtime);
  return started;
}
