import { takeTemporaryLock } from "../../os/locks/lock.js";
import { finishAdvance } from "../intents/advance.js";
import { finishRestoration } from "../intents/restore.js";
import type { Runtime } from "../runtime/runtime.js";

/** Finishes an undo, or settles a landing, whose caller has died. */
export async function finishAbandoned(runtime: Runtime, id: string): Promise<void> {
  using lock = takeTemporaryLock(runtime.home.lockFile(id), 0);
  const intent = lock && runtime.store.intents.find(id);
  if (intent?.plan.do === "restore") await finishRestoration(runtime, intent, intent.plan, true);
  if (intent?.plan.do === "land") await finishAdvance(runtime, intent, intent.plan);
}
