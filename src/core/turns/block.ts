import { clip, clipJson } from "../../contract/clip.js";
import type { Blocked } from "../../contract/session.js";
import type { Columns } from "../../store/table.js";
import type { TurnRow } from "../../store/turns.js";
import { queueBlockedHook } from "../hooks/hooks.js";
import { conceal, redact } from "../secrets/redaction.js";
import { moveAgent } from "../states/agent.js";
import { moveTurn } from "../states/turn.js";
import { log, type Tx } from "../transaction/tx.js";
import { releaseAttempt } from "./attempts.js";
import { addInput } from "./inputs.js";
import { notifyParent } from "./mailbox.js";

// The ways in which a turn stops without ending, and goes on again.

type Block = { blocked: Blocked } & Partial<Pick<TurnRow, "text" | "error" | "native_status">>;

/** A blocked turn takes no slot, and its timeout stands still. Its provider stays, unless it was released first. */
export function blockTurn(tx: Tx, open: TurnRow, move: "InputNeeded" | "LimitOrLoginMet", block: Block): void {
  const { attempts, turns } = tx.store;
  const { value, names } = redact(tx, open.agent_id, block);
  const blocked = conceal(tx, open.agent_id, block.blocked);
  const stop = { stopped_at: tx.now, not_before: null, reports: open.reports + 1, ...stoppedClock(tx, open) };
  const turn = moveTurn(tx, open, move, { ...value, blocked, redacted: names, ...stop });
  log(tx, turn, {
    type: "blocked",
    data: { ...blocked, message: clip(blocked.message), input: clipJson(blocked.input) },
  });
  notifyParent(tx, moveAgent(tx, turn.agent_id, "TurnBlocked"), turn);
  queueBlockedHook(tx, turn);
  // No more than `max_live` providers are kept waiting for answers. The others are restarted when theirs comes.
  for (const oldest of attempts.awaitingAnswers().slice(tx.config.max_live))
    releaseAttempt(tx, turns.get(oldest.turn_id));
}

/** Puts a blocked turn back in the queue, where it keeps its original place. */
export function unblockTurn(tx: Tx, turn: TurnRow, move: "Answered" | "RequestWithdrawn"): TurnRow {
  const cleared = { blocked: null, error: null, text: null, stopped_at: null, native_status: "unknown" } as const;
  moveAgent(tx, turn.agent_id, "TurnQueued");
  return moveTurn(tx, turn, move, { ...cleared, redacted: [] });
}

/** Goes on with a new attempt and prompt, in the same session and the same slot. */
export function restartTurn(tx: Tx, open: TurnRow, prompt: string): void {
  const turn = withoutRequest(tx, open);
  releaseAttempt(tx, turn);
  addInput(tx, turn, { kind: "prompt", text: prompt });
}

/** Puts the turn back in the queue until `not_before`, with no slot and no process meanwhile. */
export function deferTurn(
  tx: Tx,
  open: TurnRow,
  changes: Columns<TurnRow> & Pick<TurnRow, "not_before" | "waits_for">,
): TurnRow {
  const turn = withoutRequest(tx, open);
  releaseAttempt(tx, turn);
  moveAgent(tx, turn.agent_id, "TurnQueued");
  return moveTurn(tx, turn, "Deferred", { ...changes, ...stoppedClock(tx, turn) });
}

/** A provider that has ended its turn no longer waits for an answer, though it may never have said so. */
function withoutRequest(tx: Tx, turn: TurnRow): TurnRow {
  return turn.status === "blocked" ? unblockTurn(tx, turn, "RequestWithdrawn") : turn;
}

function stoppedClock(tx: Tx, { deadline_at }: TurnRow): Columns<TurnRow> {
  return deadline_at === null ? {} : { deadline_at: null, time_left_ms: Math.max(deadline_at - tx.now, 0) };
}
