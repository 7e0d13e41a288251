import { clip } from "../../../contract/clip.js";
import type { Failure } from "../../../contract/errors.js";
import type { Ending } from "../../../contract/session.js";
import { meetLimit } from "../../../core/attempts/usage-limit.js";
import { startOver } from "../../../core/requests/recovery.js";
import { redact } from "../../../core/secrets/redaction.js";
import { recoverHint } from "../../../core/transaction/failures.js";
import { blockTurn } from "../../../core/turns/pause.js";
import { releaseTurn, settleTurn } from "../../../core/turns/settle.js";
import { judgeAnswer } from "../check-answer.js";
import type { Conclusion } from "../claim.js";
import type { Circumstances } from "./rule.js";

/** Decides what follows from the provider's ending. It may take a while, since the caller's check runs here. */
export async function conclude(
  ending: Exclude<Ending, { status: "interrupted" }>,
  circumstances: Circumstances,
): Promise<Conclusion> {
  if (ending.status === "completed") return judgeAnswer(ending.text, circumstances);
  if (ending.status === "failed") return fail(ending.failure, ending.reported);
  const { blocked, text } = ending;
  if (blocked.kind === "limit" || blocked.kind === "login") return meetLimit(blocked);
  return (tx, { turn }) => {
    releaseTurn(tx, turn);
    blockTurn(tx, turn, { blocked, text, native_status: "completed" });
  };
}

function fail(failure: Failure, reported: boolean): Conclusion {
  return (tx, { agent, turn }) => {
    // A session that could not be continued has seen nothing of the prompt.
    if (failure.code === "continuity_unverified" && turn.delivery !== "confirmed") {
      tx.store.turns.update(turn, { delivery: "not_sent" });
      if (turn.options.may_start_over && agent.session_id !== null) return startOver(tx, agent, turn);
    }
    const message = clip(redact(tx, agent.id, failure.message).value);
    const error = { ...failure, message, hint: failure.hint ?? recoverHint(agent) };
    settleTurn(tx, turn, { status: "failed", error, native_status: reported ? "failed" : "unknown" });
  };
}
