import { randomUUID } from "node:crypto";
import { rmSync } from "node:fs";
import type { AttemptRow } from "../../store/attempts.js";
import type { TurnRow } from "../../store/turns.js";
import type { Tx } from "../transaction/tx.js";

// An attempt is opened, claimed by a runner, released from its turn, and closed once its processes are gone. An
// agent has one unclosed attempt at most, so two processes never drive one session.

export function runnerRole(attemptId: string): string {
  return `runner:${attemptId}`;
}

export function openAttempt(tx: Tx, turn: TurnRow): void {
  const id = randomUUID();
  tx.store.attempts.insert({ id, turn_id: turn.id, agent_id: turn.agent_id, launches: 1, launched_at: tx.now });
  tx.launches.push(id);
}

/** Null if another runner has claimed it, or it is no longer wanted. */
export function claimAttempt(tx: Tx, id: string, pid: number): AttemptRow | null {
  const attempt = tx.store.attempts.find(id);
  if (!attempt || attempt.pid !== null || attempt.released_at !== null) return null;
  tx.store.attempts.update(attempt, { pid });
  return attempt;
}

/** Takes the turn away from the agent's runner, if it has one. The runner then stops the provider and exits. */
export function releaseAttempt(tx: Tx, agentId: string): void {
  const attempt = tx.store.attempts.activeOf(agentId);
  if (!attempt) return;
  tx.store.attempts.update(attempt, { released_at: tx.now, closed_at: attempt.pid === null ? tx.now : null });
  tx.wakeRunners = true;
}

/** A turn that still runs, for a retry or under new permissions, gets its next attempt at once. */
export function closeAttempt(tx: Tx, attempt: AttemptRow): void {
  tx.store.attempts.update(attempt, { closed_at: tx.now });
  rmSync(tx.home.lockFile(attempt.id), { force: true });
  tx.discards.push(tx.home.stderrFile(attempt.id));
  const turn = tx.store.turns.openOf(attempt.agent_id);
  if (turn?.status === "running") openAttempt(tx, turn);
}
