import { rmSync } from "node:fs";
import { isAnythingDue } from "../../core/scheduling/alarm.js";
import { allWork } from "../../core/workers/workers.js";
import { isLocked } from "../../os/locks/lock.js";
import { sweepListeners } from "../deltas/folder.js";
import { maintainDuePanes } from "../panes/due.js";
import { commit, dispatch } from "../runtime/dispatch.js";
import type { Runtime } from "../runtime/runtime.js";
import { inBatches } from "../runtime/slices.js";
import { checkWorker } from "./workers.js";

/** Repairs what crashes have left, and acts on what is due. Every verb runs it first, so it loads only what it needs. */
export async function sweep(runtime: Runtime): Promise<void> {
  if (runtime.sandboxed) return;
  const { store, home } = runtime;
  await Promise.all(allWork(store).map((work) => checkWorker(runtime, work)));
  const isDead = (lock: string): boolean => !isLocked(home.lockFile(lock));
  for (const id of store.waits.ids().filter(isDead)) endWait(runtime, id);
  sweepListeners(home);
  for (const lock of store.teams.locks().filter(isDead)) dispatch(runtime, { type: "TeamAbandoned", lock });
  for (const id of store.intents.ids().filter(isDead))
    await (await import("./intents.js")).finishAbandoned(runtime, id);
  if (isAnythingDue(runtime, Date.now())) dispatch(runtime, { type: "TimePassed" });
  else commit(runtime, () => ({ effects: [{ type: "SetAlarm" }] }));
  // Also those of agents that have ended, since a person may have suspended the process that would notice.
  const over = store.attachments
    .all()
    .filter(({ id, agent_id }) => store.agents.find(agent_id)?.ended_at !== null || isDead(id));
  const releasing = over.map(async ({ id }) => (await import("./attachments.js")).releaseAttachment(runtime, id));
  await Promise.all([...releasing, maintainDuePanes(runtime)]);
  if (store.kept.due().length > 0) await (await import("../cleanup/leftovers.js")).stopKept(runtime);
}

export function endWait(runtime: Runtime, id: string): void {
  inBatches(runtime, runtime.store.waits.targetsOf(id), (targetIds) => ({ type: "WaitEnded", id, targetIds }));
  rmSync(runtime.home.lockFile(id), { force: true });
}
