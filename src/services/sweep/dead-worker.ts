import { redactorOf } from "../../core/secrets/redaction.js";
import type { Work } from "../../core/workers/workers.js";
import { ProcessFamily } from "../../os/processes/family.js";
import { AttemptProcesses } from "../cleanup/leftovers.js";
import { reviewPane } from "../panes/review.js";
import { dispatch } from "../runtime/dispatch.js";
import type { Runtime } from "../runtime/runtime.js";
import { measureTurn } from "../snapshots/measure.js";

/** Stops what a dead worker has left running, and records its death. */
export async function cleanUpAfter(runtime: Runtime, work: Work, readStderr: () => string | null): Promise<void> {
  const { home, store } = runtime;
  const { token } = work;
  if (work.kind === "supervisor") return dispatch(runtime, { type: "SupervisorDied", seen: work, stack: readStderr() });
  if (work.kind === "hook") {
    await new ProcessFamily(home, token).stop(0);
    const failure = { ending: "was cut off, since orcr's process for it died", stderr: readStderr() };
    return dispatch(runtime, { type: "HookEnded", token, failure });
  }
  const left = await new AttemptProcesses(runtime, work.row, "sweep").stop();
  const measured = await measureTurn(runtime, work.row.turn_id, redactorOf(store, work.row.agent_id));
  dispatch(runtime, { type: "RunnerGone", attemptId: token, ...left, measured, stack: readStderr() });
  reviewPane(runtime, work.row.agent_id);
}
