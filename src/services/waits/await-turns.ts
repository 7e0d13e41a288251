import type { Failure } from "../../contract/errors.js";
import type { Turn } from "../../contract/turn.js";
import { asReached } from "../../core/keys/replay.js";
import type { Started } from "../../core/requests/start.js";
import { activityOf, hasListedProcesses, turnView } from "../../core/views/agents.js";
import type { TurnRow } from "../../store/turns.js";
import type { Call } from "../runtime/call.js";
import { dispatch } from "../runtime/dispatch.js";
import { acknowledge, isReportable, type Waiting, waitFailure, warnOfOpenDescendants } from "./report.js";
import { STOP_WAIT_MS } from "./until.js";
import { Watch } from "./watch.js";

/** Waits for a turn that this call started. A signal interrupts the turn. */
export async function awaitStarted(
  call: Call,
  { turn: started, replayed, cursor }: Started,
  waiting: Waiting,
): Promise<{ result: Turn; error: Failure | null }> {
  const { runtime } = call;
  const { store } = runtime;
  let turn = started;
  const hasStopped = (): boolean => {
    turn = asReached(store, call.caller, store.turns.get(started.id));
    if (call.progress) call.progress(progressLine(call, turn));
    return isReportable(turn);
  };
  const watch = new Watch(call, cursor).add([started.agent_id], { streamOnly: true });
  const end = await watch.until(hasStopped, { waitMs: waiting.waitMs, signal: call.signal });
  if (end === "aborted" && !replayed && !outlastsSignal(call, started)) {
    dispatch(runtime, { type: "InterruptRequested", turnId: started.id });
    await watch.until(hasStopped, { waitMs: STOP_WAIT_MS });
  }
  // If another process ended the turn, its runner records the processes that it stopped a little later.
  const isFinal = (): boolean => !hasStopped() || turn.ended_at === null || hasListedProcesses(store, turn);
  if (end === "done" && waiting.waitMs !== 0 && turn.ended_at !== null && turn.stopped_processes === null)
    await watch.until(isFinal, { waitMs: STOP_WAIT_MS, signal: call.signal });
  acknowledge(call, [turn]);
  warnOfOpenDescendants(call, [turn]);
  return { result: turnView(call, turn, { replayed }), error: waitFailure(call, end, [turn], waiting) };
}

/** Whether the signal came from orcr, as it ended the calling agent or changed its mode. Then the turn goes on. */
function outlastsSignal({ runtime: { store }, caller }: Call, turn: TurnRow): boolean {
  if (caller.node === null) return false;
  if (store.attempts.openOf(caller.node.id)?.outdated) return true;
  return store.nodes.get(turn.agent_id).detached && store.nodes.find(caller.node.id)?.ended_at !== null;
}

function progressLine({ runtime }: Call, turn: TurnRow): string {
  const agent = runtime.store.agents.get(turn.agent_id);
  const activity = activityOf(runtime, agent, turn);
  return [`${agent.path}:`, activity?.kind.replaceAll("_", " ") ?? agent.status, activity?.detail ?? ""].join(" ");
}
