import type { Failure } from "../../contract/errors.js";
import { blockedOn } from "../../contract/session.js";
import { sha256 } from "../../os/hash.js";
import { isoTime } from "../../os/time.js";
import { can } from "../rights/support.js";
import { redact } from "../secrets/redaction.js";
import { type AgentAndTurn, log, type Tx } from "../transaction/tx.js";
import { deferTurn } from "../turns/block.js";
import { fallBack } from "./fallback.js";
import { isCalledOff, queueNextPrompt, unacknowledged } from "./next-prompt.js";
import { stopAtLimit } from "./usage-limit.js";

// A transient failure is one that passes by itself: an overload, a server error, a cut stream, a stall or throttling.

/** With the defaults the waits are 3 s, 30 s and 5 min, so a blip costs little and a five-minute outage is outlasted. */
const GROWTH = 10;
const LONGEST_WAIT_MS = 5 * 60_000;
/** Each wait is longer by up to this share, so that the members of a fan-out don't all come back at once. */
const JITTER = 0.25;

/** Has the turn try again later, or else fall back. Returns false if it is left to end with this failure. */
export function retryOrFallBack(tx: Tx, rows: AgentAndTurn, error: Failure): boolean {
  const resetsAt = Date.parse(String(error.details.resets_at)) || null;
  if (mayRetry(tx, rows)) retryLater(tx, rows, error, resetsAt ?? 0);
  else if (error.code !== "rate_limited" || unacknowledged(tx.store, rows.turn).length > 0)
    return fallBack(tx, rows, error);
  else stopAtLimit(tx, rows, blockedOn("limit", error.message, { resets_at: isoTime(resetsAt) }));
  return true;
}

/** A request that may have arrived can't be sent again, and one that may not have can't be gone on from. */
function mayRetry(tx: Tx, rows: AgentAndTurn): boolean {
  const { agent, turn } = rows;
  if (triesSoFar(rows) >= tx.config.transient_retries || turn.origin === "person") return false;
  if (isCalledOff(tx.store, turn) || unacknowledged(tx.store, turn).length > 0) return false;
  if (agent.session_id !== null) return can(tx, agent, "resume");
  return tx.store.inputs.allOfTurn(turn).at(-1)?.state !== "unknown";
}

function retryLater(tx: Tx, rows: AgentAndTurn, error: Failure, notBefore: number): void {
  const backoff = Math.min(tx.config.transient_backoff * GROWTH ** triesSoFar(rows), LONGEST_WAIT_MS);
  const random = Number.parseInt(sha256(tx.newId()).slice(0, 8), 16) / 2 ** 32;
  const until = Math.max(tx.now + backoff, notBefore) + Math.round(backoff * JITTER * random);
  const number = rows.turn.transient_retries + 1;
  const turn = deferTurn(tx, rows.turn, { not_before: until, waits_for: "retry", transient_retries: number });
  queueNextPrompt(tx, turn, "retry");
  const { code, message } = redact(tx, turn.agent_id, error).value;
  log(tx, turn, { type: "transient_retry", data: { number, code, message, until: isoTime(until) } });
}

/** Each provider that takes the turn over has its own tries. */
function triesSoFar({ turn }: AgentAndTurn): number {
  return turn.transient_retries - turn.earlier_retries;
}
