import type { Tx } from "../transaction/tx.js";
import { releaseAttempt } from "../turns/attempts.js";

/** Stops a provider that waits for an answer, so that its session and its changes are whole. The turn stays blocked. */
export function setQuestionAside(tx: Tx, { agentId }: { agentId: string }): void {
  const turn = tx.store.turns.openOf(agentId);
  if (turn?.status === "blocked") releaseAttempt(tx, turn);
}
