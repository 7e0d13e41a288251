import { type Failure, failure } from "../../contract/errors.js";
import { LIMITS } from "../../contract/limits.js";
import { type Blocked, blockedOn } from "../../contract/session.js";
import { isoTime } from "../../os/time.js";
import type { Rows } from "../limits/guards.js";
import { log, type Tx } from "../transaction/tx.js";
import { releaseAttempt } from "../turns/attempts.js";
import { blockTurn, deferTurn } from "../turns/block.js";
import { fallBack } from "./fallback.js";
import { isCalledOff, queueNextPrompt, takeBackRefused } from "./going-on.js";
import { limitAhead, rememberLimit } from "./quotas.js";

const GO_ON = "A usage limit cut you off, and has now lifted. Go on with the last request from where you were.";
/** Where the provider doesn't say when its limit lifts, or says so wrongly, the waits double from this to an hour. */
const FIRST_WAIT_MS = 60_000;
const LONGEST_WAIT_MS = 3_600_000;
/** One that keeps saying "in a moment" is believed less each time: the least wait doubles from this to a minute. */
const SHORTEST_WAIT_MS = 500;

/** The provider has reported a usage limit or a bad login. */
export function meetLimit(tx: Tx, rows: Rows, blocked: Blocked): void {
  if (blocked.kind === "limit") rememberLimit(tx, rows.agent, blocked);
  stopAtLimit(tx, rows, blocked);
}

/** Keeps a queued turn from starting into a limit that its account is known to have met. */
export function avoidLimit(tx: Tx, rows: Rows): void {
  const limit = limitAhead(tx, rows, tx.now);
  if (!limit) return;
  const message = `The turn was not started, since its account has met a usage limit: ${limit.message}`;
  stopAtLimit(tx, rows, blockedOn("limit", message, { resets_at: isoTime(limit.resets_at) }), "unknown");
}

/** The turn falls back, waits, or is blocked with an error, which leaves the agent able to go on. */
export function stopAtLimit(
  tx: Tx,
  rows: Rows,
  blocked: Blocked,
  native_status: "failed" | "unknown" = "failed",
): void {
  const { turn } = rows;
  const error = errorOf(tx, rows, blocked);
  if (fallBack(tx, rows, error)) return;
  const waits = blocked.kind === "limit" && turn.options.on_limit === "wait" && turn.limit_waits < LIMITS.limit_waits;
  if (waits && !isCalledOff(tx.store, turn)) waitForReset(tx, rows, blocked);
  else {
    releaseAttempt(tx, turn);
    blockTurn(tx, turn, "LimitOrLoginMet", { blocked, error, native_status });
  }
}

function waitForReset(tx: Tx, rows: Rows, blocked: Blocked): void {
  const { limit_waits } = rows.turn;
  const until = nextTry(blocked, limit_waits, tx.now);
  takeBackRefused(tx, rows);
  const turn = deferTurn(tx, rows.turn, { not_before: until, waits_for: "limit", limit_waits: limit_waits + 1 });
  queueNextPrompt(tx, turn, GO_ON);
  log(tx, turn, { type: "deferred", data: { until: isoTime(until) } });
}

function errorOf(tx: Tx, { agent, turn }: Rows, { kind, message, resets_at }: Blocked): Failure {
  const unsent = turn.delivery === "not_sent" ? ", with the whole request, which it has not had" : "";
  const resume = `orcr agent resume /${agent.path} PROMPT${unsent}`;
  if (kind === "login") {
    const hint = `${tx.provider(agent.provider, tx.config).loginHint} Then: ${resume}`;
    return failure("login_required", message, { hint });
  }
  const unasked = " With --on-limit wait, orcr waits for that by itself, and with --fallback another provider goes on.";
  const hint = `When the limit has lifted: ${resume}.${turn.options.on_limit === "wait" ? "" : unasked}`;
  return failure("rate_limited", message, { hint, details: { resets_at } });
}

function nextTry({ resets_at }: Blocked, waits: number, now: number): number {
  const said = Date.parse(resets_at ?? "");
  // A time that has only just passed was right when the provider gave it.
  if (said > now - FIRST_WAIT_MS) return Math.max(said, now + Math.min(SHORTEST_WAIT_MS * 2 ** waits, FIRST_WAIT_MS));
  return now + Math.min(FIRST_WAIT_MS * 2 ** waits, LONGEST_WAIT_MS);
}
