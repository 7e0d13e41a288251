import { type Failure, failure, toFailure } from "../../contract/errors.js";
import { answerHint } from "../../core/failures/turn.js";
import type { TurnRow } from "../../store/turns.js";
import type { Call } from "../runtime/call.js";
import { inBatches } from "../runtime/slices.js";
import type { WaitEnd } from "./until.js";

// What a verb says and records when its wait for turns is over.

export interface Waiting {
  /** Null waits without limit; 0 doesn't wait, and that is no failure. */
  waitMs: number | null;
  failBlocked: boolean;
}

/** A lead may end its turn while its children work, so its answer may not be its last. It tells of the first such lead. */
export function warnOfOpenDescendants({ runtime: { store }, warn }: Call, turns: TurnRow[]): void {
  for (const { agent_id, status } of turns) {
    const open = status === "completed" && store.turns.openBelow(agent_id);
    if (!open) continue;
    const [lead, child] = [store.nodes.get(agent_id), store.nodes.get(open.agent_id)];
    const step =
      open.blocked && !open.error
        ? answerHint(child, open.blocked)
        : `To wait for them all: orcr agent wait /${lead.path} --tree`;
    warn(`${lead.path} has answered, but its descendant ${child.path} is still ${open.status}. ${step}`);
    return;
  }
}

/** Whether the turn has blocked, or has settled and had its changes measured. */
export function isReportable({ status, changes_due }: TurnRow): boolean {
  return status === "blocked" || (status !== "queued" && status !== "running" && !changes_due);
}

/** The error of a verb that waited for these turns: the first failure among them, else why the wait was cut short. */
export function waitFailure(
  call: Call,
  end: WaitEnd,
  turns: TurnRow[],
  { waitMs, failBlocked }: Waiting,
  command?: string,
): Failure | null {
  if (end === "aborted") return toFailure(call.signal.reason);
  const failed = turns.find((turn) => turn.error);
  if (failed) return failed.error;
  const { nodes } = call.runtime.store;
  const asking = turns.find((turn) => turn.blocked);
  if (asking?.blocked && failBlocked) {
    const agent = nodes.get(asking.agent_id);
    return failure("blocked", `${agent.path} stopped for input: ${asking.blocked.message}`, {
      hint: answerHint(agent, asking.blocked),
    });
  }
  const awaited = turns.find((turn) => !isReportable(turn)) ?? turns[0];
  return awaited
    ? cutShort(call, end, waitMs, command ?? `orcr agent wait /${nodes.get(awaited.agent_id).path}`)
    : null;
}

/** The error of a wait that timed out or got a signal. `command` is how to go on waiting. */
export function cutShort({ signal }: Call, end: WaitEnd, waitMs: number | null, command: string): Failure | null {
  if (end === "aborted") return toFailure(signal.reason);
  if (end === "done" || waitMs === 0) return null;
  return failure("timeout", `Stopped waiting after ${waitMs} ms. Nothing was ended.`, {
    hint: `To wait on: ${command}`,
    retryable: true,
    details: { of: "wait", wait_ms: waitMs },
  });
}

/** Once the envelope is out, records that the caller has received these turns. */
export function acknowledge(call: Call, turns: TurnRow[]): void {
  const reported = turns.filter(isReportable);
  if (reported.length === 0 || call.runtime.sandboxed) return;
  call.afterReport((received) => {
    if (received)
      inBatches(call.runtime, reported, (batch) => ({ type: "ReportsReceived", caller: call.caller, turns: batch }));
  });
}
