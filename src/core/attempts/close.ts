import type { StoppedProcess } from "../../contract/turn.js";
import { lostFailure } from "../failures/turn.js";
import { redact, withCrashFile } from "../secrets/redaction.js";
import type { Tx } from "../transaction/tx.js";
import { openAttempt, releaseAttempt } from "../turns/attempts.js";
import { settleInterrupted, unheardInterrupts } from "../turns/interrupt.js";
import { settleTurn } from "../turns/settle.js";
import { type Measurement, recordDueChanges } from "../turns/snapshots.js";
import { passDeadline } from "./deadlines.js";
import { listStopped } from "./leftovers.js";
import { takeBackPane } from "./panes.js";
import { activeRows } from "./progress.js";

// The last step of an attempt, once none of its processes is left. Its runner reports it, or else the sweep.

interface Closing {
  attemptId: string;
  /** The tools' processes that were stopped. */
  stopped: StoppedProcess[];
  /** The launch tokens whose tools were left running, under `--keep-processes`. */
  kept: string[];
  /** What the turn has changed, if that was still due. */
  measured?: Measurement | null;
  /** What a runner that crashed wrote to stderr. */
  stack?: string | null;
}

/** A turn that is still running, for a retry or under new permissions, gets its next attempt at once. */
export function closeAttempt(tx: Tx, { attemptId, stopped, kept, measured = null, stack = null }: Closing): void {
  const { attempts, turns } = tx.store;
  const attempt = attempts.find(attemptId);
  // The runner and a sweep, or two sweeps, may both report it.
  if (!attempt || attempt.closed_at !== null) return;
  const { agent_id } = attempt;
  // Before the agent may end, which deletes its secrets.
  const redacted = redact(tx, agent_id, stopped).value;
  // A process of 0.1.0's may have ended the turn, and it knows nothing of the entries.
  recordDueChanges(tx, turns.absorbEntries(turns.get(attempt.turn_id)), measured);
  // A runner that exits by itself has ended its attempt first.
  if (attempt.released_at === null) abandonAttempt(tx, attemptId, "Its runner died", stack);
  for (const id of kept) tx.store.kept.insert({ id, agent_id }, "REPLACE");
  listStopped(tx, attempt.turn_id, redacted);
  attempts.update(attempt, { closed_at: tx.now });
  tx.effects.push({ type: "RemoveLock", token: attemptId }, { type: "RemoveStderr", token: attemptId });
  const turn = turns.openOf(agent_id);
  if (turn?.status === "running") openAttempt(tx, turn);
  takeBackPane(tx, agent_id);
}

/** Decides the turn of a runner that is gone, unless that had already ended its attempt. `what` says what happened. */
export function abandonAttempt(tx: Tx, attemptId: string, what: string, stack: string | null): void {
  const rows = activeRows(tx.store, attemptId);
  if (!rows) return;
  const { agent, turn } = rows;
  // A question needs no process, so a turn that was waiting on one has lost nothing.
  if (turn.status !== "running") releaseAttempt(tx, turn);
  else if (turn.deadline_at !== null && turn.deadline_at <= tx.now) passDeadline(tx, rows, "timeout");
  else if (unheardInterrupts(tx.store, turn).length > 0) settleInterrupted(tx, turn);
  else settleTurn(tx, turn, "RunnerLost", { error: withCrashFile(tx, agent.id, stack, lostFailure(agent, what)) });
}
