import { dispatch } from "../../services/runtime/dispatch.js";
import { runWorker } from "../shared/worker.js";
import { runHook } from "./run.js";

runWorker("hook", async (runtime, token) => {
  const failure = await runHook(runtime, runtime.store.hooks.get(token));
  // The row has a copy of an answer, which must not outlast an `agent rm`.
  runtime.store.db.wipeDeletions();
  dispatch(runtime, { type: "HookEnded", token, failure });
});
