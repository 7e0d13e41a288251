import type { Blocked } from "../../contract/blocked.js";
import { clip, clipJson } from "../../contract/clip.js";
import { isoTime } from "../../os/time.js";
import type { TurnRow } from "../../store/turns.js";
import { conceal, redact } from "../secrets/redaction.js";
import { emit, setStatus, type Tx } from "../transaction/tx.js";
import { releaseAttempt } from "./attempts.js";
import { addInput } from "./inputs.js";
import { notifyParent } from "./mailbox.js";
import { releaseTurn } from "./settle.js";

// The ways in which a turn stops without ending, and goes on again.

type Block = { blocked: Blocked } & Partial<Pick<TurnRow, "text" | "error" | "native_status">>;

/** A blocked turn holds no slot and its clock stops. Its process stays unless the turn was released first. */
export function blockTurn(tx: Tx, turn: TurnRow, block: Block): void {
  const changes = { status: "blocked", stopped_at: tx.now, reports: turn.reports + 1 } as const;
  const { value, names } = redact(tx, turn.agent_id, block);
  const blocked = conceal(tx, turn.agent_id, block.blocked);
  tx.store.turns.update(turn, { ...value, blocked, redacted: names, ...changes, ...stoppedClock(tx, turn) });
  emit(tx, turn, {
    type: "blocked",
    data: { ...blocked, message: clip(blocked.message), input: clipJson(blocked.input) },
  });
  notifyParent(tx, setStatus(tx, turn.agent_id, "blocked"), turn);
  for (const oldest of tx.store.attempts.holding().slice(tx.config.max_live)) releaseAttempt(tx, oldest.agent_id);
}

/** Puts a blocked turn back in the queue, where it keeps its original place. */
export function unblockTurn(tx: Tx, turn: TurnRow): void {
  const cleared = { blocked: null, error: null, text: null, stopped_at: null, native_status: "unknown" } as const;
  tx.store.turns.update(turn, { status: "queued", ...cleared, redacted: [] });
  setStatus(tx, turn.agent_id, "queued");
}

/** Goes on with a new attempt and prompt, in the same session and the same slot. */
export function restartTurn(tx: Tx, turn: TurnRow, prompt: string): void {
  releaseTurn(tx, turn);
  addInput(tx, turn, { kind: "prompt", text: prompt });
}

/** Goes on at `until`, holding no slot and no process meanwhile. */
export function deferTurn(tx: Tx, turn: TurnRow, until: number, prompt: string): void {
  const changes = { status: "queued", not_before: until, limit_waits: turn.limit_waits + 1 } as const;
  tx.store.turns.update(turn, { ...changes, ...stoppedClock(tx, turn) });
  restartTurn(tx, turn, prompt);
  emit(tx, turn, { type: "deferred", data: { until: isoTime(until) } });
  setStatus(tx, turn.agent_id, "queued");
}

function stoppedClock(tx: Tx, { deadline_at }: TurnRow): Partial<TurnRow> {
  return deadline_at === null ? {} : { deadline_at: null, time_left_ms: Math.max(deadline_at - tx.now, 0) };
}
