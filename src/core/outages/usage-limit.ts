import { type Failure, failure } from "../../contract/errors.js";
import { LIMITS } from "../../contract/limits.js";
import { type Blocked, blockedOn } from "../../contract/session.js";
import { isoTime } from "../../os/time.js";
import type { Standby } from "../../store/agents.js";
import type { KnownLimit } from "../../store/quotas.js";
import { type AgentAndTurn, log, type Tx } from "../transaction/tx.js";
import { releaseAttempt } from "../turns/attempts.js";
import { blockTurn, deferTurn } from "../turns/block.js";
import { setInputState } from "../turns/inputs.js";
import { fallBack, limitedPredecessors, onStandby } from "./fallback.js";
import { isCalledOff, queueNextPrompt, unacknowledged } from "./next-prompt.js";
import { limitAhead, limitOn, rememberLimit } from "./quotas.js";

/** Where the provider doesn't say when its limit lifts, or says so wrongly, the waits double from this to an hour. */
const FIRST_WAIT_MS = 60_000;
const LONGEST_WAIT_MS = 3_600_000;
/** One that keeps saying "in a moment" is believed less each time: the least wait doubles from this to a minute. */
const SHORTEST_WAIT_MS = 500;

/** The provider has reported a usage limit or a bad login. */
export function meetLimit(tx: Tx, rows: AgentAndTurn, blocked: Blocked): void {
  if (blocked.kind === "limit") rememberLimit(tx, rows.agent, blocked);
  stopAtLimit(tx, rows, blocked);
}

/** Keeps a queued turn from starting into a limit that its account is known to have met. */
export function avoidLimit(tx: Tx, rows: AgentAndTurn): void {
  const limit = limitAhead(tx, rows, tx.now);
  if (!limit) return;
  const what = rows.turn.delivery === "not_sent" ? "was not started" : "did not go on";
  const message = `The turn ${what}, since its account has met a usage limit: ${limit.message}`;
  stopAtLimit(tx, rows, blockedOn("limit", message, { resets_at: isoTime(limit.resets_at) }), "unknown");
}

/** The turn falls back, waits, or is blocked with an error, which leaves the agent able to go on. */
export function stopAtLimit(
  tx: Tx,
  rows: AgentAndTurn,
  blocked: Blocked,
  native_status: "failed" | "unknown" = "failed",
): void {
  const error = failureOf(tx, rows, blocked);
  if (fallBack(tx, rows, error) || waitForReset(tx, rows, blocked)) return;
  releaseAttempt(tx, rows.turn);
  blockTurn(tx, rows.turn, "LimitOrLoginMet", { blocked, error, native_status });
}

/** Under `--on-limit wait`, waits until the first of the agent's providers is free again. False if none will be. */
function waitForReset(tx: Tx, { agent, turn: open }: AgentAndTurn, blocked: Blocked): boolean {
  const { options, limit_waits } = open;
  if (options.on_limit !== "wait" || limit_waits >= LIMITS.limit_waits || isCalledOff(tx.store, open)) return false;
  const limitOf = (standby: Standby): KnownLimit | null =>
    limitOn(tx, { ...agent, ...onStandby(agent, standby) }, tx.now);
  const former = limitedPredecessors(tx.store, { agent, turn: open });
  const limited = [...former, ...agent.settings.standbys.filter(limitOf)];
  const resets = limited.map((standby) => limitOf(standby)?.resets_at ?? null);
  if (blocked.kind === "limit") resets.push(Date.parse(blocked.resets_at ?? "") || null);
  if (resets.length === 0) return false;
  const until = Math.min(...resets.map((reset) => nextTry(reset, limit_waits, tx.now)));
  tx.store.agents.update(agent, { settings: { ...agent.settings, standbys: [...former, ...agent.settings.standbys] } });
  // The limit has turned these away, so no model has seen them.
  for (const input of unacknowledged(tx.store, open)) setInputState(tx, input, "pending");
  const turn = deferTurn(tx, open, { not_before: until, waits_for: "limit", limit_waits: limit_waits + 1 });
  queueNextPrompt(tx, turn, "limit");
  log(tx, turn, { type: "deferred", data: { until: isoTime(until) } });
  return true;
}

function failureOf(tx: Tx, { agent, turn }: AgentAndTurn, { kind, message, resets_at }: Blocked): Failure {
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

function nextTry(said: number | null, waits: number, now: number): number {
  // A time that has only just passed was right when the provider gave it.
  if (said !== null && said > now - FIRST_WAIT_MS)
    return Math.max(said, now + Math.min(SHORTEST_WAIT_MS * 2 ** waits, FIRST_WAIT_MS));
  return now + Math.min(FIRST_WAIT_MS * 2 ** waits, LONGEST_WAIT_MS);
}
