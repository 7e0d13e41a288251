import type { TurnRow } from "../../store/turns.js";
import { type Tx, wakeRunners } from "../transaction/tx.js";
import { setInputState } from "./inputs.js";

// An attempt is one runner's work on a turn. It is opened, claimed by a runner, released from its turn, and closed once
// its processes are gone. An agent has one unclosed attempt at most, so two processes never drive one session.

export function openAttempt(tx: Tx, turn: TurnRow): void {
  const id = tx.spareRunner ?? tx.newId();
  tx.spareRunner = undefined;
  tx.store.attempts.insert({ id, turn_id: turn.id, agent_id: turn.agent_id, launches: 1, launched_at: tx.now });
  tx.effects.push({ type: "StartWorker", kind: "runner", token: id });
}

/**
 * Takes the turn away from its runner, if it has one, which then stops the provider and exits. An input that the
 * provider never acknowledged may still have reached it, so it is not sent again.
 */
export function releaseAttempt(tx: Tx, turn: TurnRow): void {
  const attempt = tx.store.attempts.activeOf(turn.agent_id);
  if (attempt) {
    tx.store.attempts.update(attempt, { released_at: tx.now, closed_at: attempt.pid === null ? tx.now : null });
    wakeRunners(tx);
  }
  for (const input of tx.store.inputs.ofTurn(turn, "sent")) setInputState(tx, input, "unknown");
}
