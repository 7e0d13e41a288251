import { stallFailure, startTimeoutFailure, timeoutFailure } from "../failures/turn.js";
import { tryNextStandby } from "../outages/fallback.js";
import { retryOrFallBack } from "../outages/transient.js";
import type { AgentAndTurn, ReadContext, Tx } from "../transaction/tx.js";
import { releaseAttempt } from "../turns/attempts.js";
import { isInPersonsHands } from "../turns/placement.js";
import { settleTurn } from "../turns/settle.js";

// The times at which an attempt is given up. The runner sleeps until the first, and then reports `DeadlinePassed`.

/** Each is named for the setting that gives its length. */
export type DeadlineName = "timeout" | "question_hold" | "start_timeout" | "stall_timeout";

interface Deadline {
  name: DeadlineName;
  at: number;
}

/** What only the runner knows. */
interface Observed {
  /** When the provider was started. Null once it has opened its session. */
  startingSince: number | null;
  /** When the model went silent. Null while the turn waits for anything else. */
  silentSince: number | null;
}

export function deadlinesOf(
  context: ReadContext,
  { turn }: AgentAndTurn,
  { startingSince, silentSince }: Observed,
): Deadline[] {
  const after = (name: Exclude<DeadlineName, "timeout">, since: number | null): Deadline[] =>
    since === null ? [] : [{ name, at: since + context.config[name] }];
  // Giving up on a question would close its pane, where a person may be about to answer it.
  if (turn.status === "blocked")
    return isInPersonsHands(context, turn.agent_id) ? [] : after("question_hold", turn.stopped_at);
  const timeout: Deadline[] = turn.deadline_at === null ? [] : [{ name: "timeout", at: turn.deadline_at }];
  if (startingSince !== null) return [...timeout, ...after("start_timeout", startingSince)];
  return [...timeout, ...after("stall_timeout", turn.status === "running" ? silentSince : null)];
}

export function passDeadline(tx: Tx, { agent, turn }: AgentAndTurn, name: DeadlineName): void {
  const { start_timeout, stall_timeout } = tx.config;
  if (name === "timeout") settleTurn(tx, turn, "TimedOut", { error: timeoutFailure(agent, turn) });
  if (name === "stall_timeout") {
    const error = stallFailure(agent, stall_timeout);
    if (!retryOrFallBack(tx, { agent, turn }, error)) settleTurn(tx, turn, "TimedOut", { error });
  }
  if (name === "start_timeout") {
    const error = startTimeoutFailure(agent, start_timeout);
    if (!tryNextStandby(tx, { agent, turn }, error)) settleTurn(tx, turn, "Failed", { error });
  }
  // The turn stays blocked with no process. Its answer will start a new attempt.
  if (name === "question_hold" && turn.status === "blocked") releaseAttempt(tx, turn);
}
