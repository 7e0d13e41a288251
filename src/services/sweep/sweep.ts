import { rmSync } from "node:fs";
import { LAUNCH_VARIABLE } from "../../contract/variables.js";
import { isAnythingDue } from "../../core/scheduling/upkeep.js";
import { allWork } from "../../core/workers/workers.js";
import { isLocked } from "../../os/lock.js";
import { releasePlaceholders } from "../../os/placeholders.js";
import { ProcessFamily } from "../../os/process-family.js";
import { TUI_GRACE_MS } from "../../sessions/pane/processes.js";
import { stopKept } from "../cleanup/leftovers.js";
import { maintainDuePanes } from "../panes/due.js";
import { commit, dispatch } from "../runtime/dispatch.js";
import type { Runtime } from "../runtime/runtime.js";
import { inBatches } from "../runtime/slices.js";
import { checkWorker } from "./workers.js";

/** Repairs what crashes have left, and acts on what is due. Every verb runs it first. When all is well it only reads. */
export async function sweep(runtime: Runtime): Promise<void> {
  if (runtime.sandboxed) return;
  const { store, home } = runtime;
  await Promise.all(allWork(store).map((work) => checkWorker(runtime, work)));
  const isDead = (lock: string): boolean => !isLocked(home.lockFile(lock));
  for (const id of store.waits.ids().filter(isDead)) endWait(runtime, id);
  for (const lock of store.teams.locks().filter(isDead)) dispatch(runtime, { type: "TeamAbandoned", lock });
  if (isAnythingDue(runtime, Date.now())) dispatch(runtime, { type: "TimePassed" });
  else commit(runtime, () => ({ effects: [{ type: "SetAlarm" }] }));
  // Also those of agents that have ended, since a person may have suspended the process that would notice.
  const over = store.attachments
    .all()
    .filter(({ id, agent_id }) => store.agents.find(agent_id)?.ended_at !== null || isDead(id));
  await Promise.all([...over.map(({ id }) => releaseAttachment(runtime, id)), maintainDuePanes(runtime)]);
  await stopKept(runtime);
}

/** Stops whatever the attachment has left running, and gives its agent back. */
export async function releaseAttachment(runtime: Runtime, id: string): Promise<void> {
  const { home } = runtime;
  await new ProcessFamily(LAUNCH_VARIABLE, id, { guest: true }).stop(TUI_GRACE_MS);
  releasePlaceholders(home, id);
  for (const path of [home.path("panes", id), home.lockFile(id)]) rmSync(path, { recursive: true, force: true });
  dispatch(runtime, { type: "PersonLeft", id });
}

export function endWait(runtime: Runtime, id: string): void {
  inBatches(runtime, runtime.store.waits.targetsOf(id), (targetIds) => ({ type: "WaitEnded", id, targetIds }));
  rmSync(runtime.home.lockFile(id), { force: true });
}
