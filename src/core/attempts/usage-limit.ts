import { failure } from "../../contract/errors.js";
import { LIMITS } from "../../contract/limits.js";
import type { Blocked } from "../../contract/session.js";
import type { TurnRow } from "../../store/turns.js";
import type { Rows } from "../limits/guards.js";
import type { Tx } from "../transaction/tx.js";
import { releaseAttempt } from "../turns/attempts.js";
import { blockTurn, deferTurn } from "../turns/block.js";

const GO_ON = "A usage limit cut you off, and has now lifted. Go on with the last request from where you were.";
const WAIT_HINT = " With --on-limit wait, orcr waits for that by itself.";
/** Where the provider doesn't say when its limit lifts, or says so wrongly, the waits double from this to an hour. */
const FIRST_WAIT_MS = 60_000;
const LONGEST_WAIT_MS = 3_600_000;
/** One that keeps saying "in a moment" is believed less each time: the least wait doubles from this to a minute. */
const SHORTEST_WAIT_MS = 500;

/** A usage limit or a bad login is an error, but leaves the agent able to go on. */
export function meetLimit(tx: Tx, { agent, turn }: Rows, blocked: Blocked): void {
  if (blocked.kind === "limit" && turn.options.on_limit === "wait" && turn.limit_waits < LIMITS.limit_waits) {
    deferTurn(tx, turn, nextTry(blocked, turn.limit_waits, tx.now), promptToGoOn(tx, turn));
    return;
  }
  const resume = `orcr agent resume /${agent.path} PROMPT`;
  const error =
    blocked.kind === "limit"
      ? failure("rate_limited", blocked.message, {
          hint: `When the limit has lifted: ${resume}.${turn.options.on_limit === "wait" ? "" : WAIT_HINT}`,
          details: { resets_at: blocked.resets_at },
        })
      : failure("login_required", blocked.message, {
          hint: `${tx.provider(agent.provider, tx.config).loginHint} Then: ${resume}`,
        });
  releaseAttempt(tx, turn);
  blockTurn(tx, turn, "LimitOrLoginMet", { blocked, error, native_status: "failed" });
}

function nextTry({ resets_at }: Blocked, waits: number, now: number): number {
  const said = Date.parse(resets_at ?? "");
  // A time that has only just passed was right when the provider gave it.
  if (said > now - FIRST_WAIT_MS) return Math.max(said, now + Math.min(SHORTEST_WAIT_MS * 2 ** waits, FIRST_WAIT_MS));
  return now + Math.min(FIRST_WAIT_MS * 2 ** waits, LONGEST_WAIT_MS);
}

/** A prompt that the provider never acknowledged may be in no session, so it is sent again in place of "go on". */
function promptToGoOn({ store }: Tx, turn: TurnRow): string {
  const inputs = store.inputs.allOfTurn(turn).filter(({ kind, steer }) => kind !== "interrupt" && !steer);
  const last = inputs.findLast(({ state }) => state !== "pending");
  return last && last.state !== "confirmed" ? last.text : GO_ON;
}
