import { clip } from "../../contract/clip.js";
import { type Failure, failure } from "../../contract/errors.js";
import { LIMITS } from "../../contract/limits.js";
import type { Blocked } from "../../contract/session.js";
import type { AgentRow } from "../../store/agents.js";
import type { TurnRow } from "../../store/turns.js";
import { limitFailure, lostFailure, recoverHint } from "../failures/turn.js";
import { tryNextStandby } from "../outages/fallback.js";
import { forgetLimit } from "../outages/quotas.js";
import { retryOrFallBack } from "../outages/transient.js";
import { meetLimit } from "../outages/usage-limit.js";
import { redact } from "../secrets/redaction.js";
import { type AgentAndTurn, log, type Tx } from "../transaction/tx.js";
import { releaseAttempt } from "../turns/attempts.js";
import { blockTurn, restartTurn } from "../turns/block.js";
import { setInputState } from "../turns/inputs.js";
import { settleInterrupted } from "../turns/interrupt.js";
import { settleTurn } from "../turns/settle.js";
import { type Measurement, recordChanges } from "../turns/snapshots.js";
import { type DeadlineName, passDeadline } from "./deadlines.js";
import { fateOfLeftovers, type Leftovers, listStopped } from "./leftovers.js";
import { activeRows } from "./progress.js";

// What the end of an attempt does to its turn: it is settled, blocked, deferred or tried again.

/** How a final answer fared against the caller's `--schema` and `--check`. */
export type Verdict = { output: unknown } | { rejected: string };

/** `measured` is what the turn has changed, if the provider had finished by itself. */
export type AttemptEnd = Ending & { measured?: Measurement | null };

type Ending =
  | { type: "ProviderAnswered"; text: string; verdict: Verdict }
  /** Its turn is over, but it asked a question, or met a usage limit or a bad login. */
  | { type: "ProviderBlocked"; blocked: Blocked; text: string | null }
  /** `reported` says whether the provider itself called the turn failed. */
  | { type: "ProviderFailed"; failure: Failure; reported: boolean }
  /** It was stopped for a caller's interrupt, or to be restarted with other permissions. */
  | { type: "ProviderStopped"; toRestart: boolean; acknowledged: boolean }
  | { type: "DeadlinePassed"; deadline: DeadlineName }
  /** A limit was reached, or orcr itself could not go on. */
  | { type: "AttemptFailed"; error: Failure };

const MODE_PROMPT = "Your permissions were changed, which interrupted you. Go on from where you were.";

/** Does nothing if the attempt has been released meanwhile, so the first outcome stands. */
export function endAttempt(tx: Tx, end: AttemptEnd & { attemptId: string; tools: Leftovers }): void {
  const active = activeRows(tx.store, end.attemptId);
  if (!active) return;
  // Before the agent may end, which deletes its secrets.
  const { running, dead } = redact(tx, active.agent.id, end.tools).value;
  // A tool that is about to be stopped may still write, so then the files are measured again afterwards.
  const isStill = running.length === 0 || fateOfLeftovers(tx.store, active.turn.id) !== "stopped";
  const rows = end.measured && isStill ? { ...active, turn: recordChanges(tx, active.turn, end.measured) } : active;
  if (end.type === "ProviderAnswered") {
    forgetLimit(tx, rows.agent, tx.store.attempts.get(end.attemptId).launched_at);
    takeAnswer(tx, rows, end.text, end.verdict);
  }
  if (end.type === "ProviderBlocked") takeBlock(tx, rows, end.blocked, end.text);
  if (end.type === "ProviderFailed") takeFailure(tx, rows, end.failure, end.reported);
  if (end.type === "ProviderStopped") takeStop(tx, rows, end.toRestart, end.acknowledged);
  if (end.type === "DeadlinePassed") passDeadline(tx, rows, end.deadline);
  if (end.type === "AttemptFailed" && !tryNextStandby(tx, rows, end.error))
    settleTurn(tx, rows.turn, "Failed", { error: end.error });

  listStopped(tx, rows.turn.id, fateOfLeftovers(tx.store, rows.turn.id) === "stopped" ? [...dead, ...running] : dead);
}

function takeAnswer(tx: Tx, { agent, turn }: AgentAndTurn, text: string, verdict: Verdict): void {
  const { schema, check, retries } = turn.options;
  const bytes = Buffer.byteLength(text);
  if (bytes > LIMITS.answer_bytes) {
    const error = limitFailure("answer_bytes", LIMITS.answer_bytes, bytes);
    settleTurn(tx, turn, "Failed", { error, native_status: "completed" });
    return;
  }
  const answer = { text, native_status: "completed" } as const;
  if ("output" in verdict) {
    const semantic_outcome = schema === null && check === null ? "unknown" : "validated";
    settleTurn(tx, turn, "Completed", { ...answer, error: null, output: verdict.output, semantic_outcome });
    return;
  }
  const reason = redact(tx, agent.id, verdict.rejected).value;
  if (turn.retries < retries) {
    tx.store.turns.update(turn, { retries: turn.retries + 1 });
    log(tx, turn, { type: "retry", data: { reason: clip(reason) } });
    restartTurn(tx, turn, `Your answer was rejected. ${reason}\n\nMend that, then give your whole answer again.`);
    return;
  }
  const error = failure("output_invalid", `The answer of ${agent.path} was rejected. ${clip(reason)}`, {
    hint: `Say more plainly what is wanted, with the same ${check === null ? "--schema" : "--check"}: orcr agent resume /${agent.path} --recover PROMPT. More --retries may help too.`,
    details: { reason, tries: turn.retries + 1 },
  });
  settleTurn(tx, turn, "Failed", { ...answer, error, semantic_outcome: "rejected" });
}

function takeBlock(tx: Tx, rows: AgentAndTurn, blocked: Blocked, text: string | null): void {
  if (blocked.kind === "limit" || blocked.kind === "login") meetLimit(tx, rows, blocked);
  else {
    releaseAttempt(tx, rows.turn);
    blockTurn(tx, rows.turn, "InputNeeded", { blocked, text, native_status: "completed" });
  }
}

function takeFailure(tx: Tx, { agent, turn }: AgentAndTurn, cause: Failure, reported: boolean): void {
  // A session that could not be continued has seen nothing of the prompt.
  const unsent = cause.code === "continuity_unverified" && turn.delivery !== "confirmed";
  if (unsent) tx.store.turns.update(turn, { delivery: "not_sent" });
  if (unsent && turn.options.may_start_over && agent.session_id !== null) startOver(tx, agent, turn);
  else if (cause.code === "agent_lost")
    settleTurn(tx, turn, "ProviderLost", { error: lostFailure(agent, cause.message) });
  else {
    const message = clip(redact(tx, agent.id, cause.message).value);
    const error = { ...cause, message, hint: cause.hint ?? recoverHint(agent) };
    const goOn = reported && cause.retryable ? retryOrFallBack : tryNextStandby;
    if (goOn(tx, { agent, turn }, error)) return;
    settleTurn(tx, turn, "Failed", { error, native_status: reported ? "failed" : "unknown" });
  }
}

function takeStop(tx: Tx, { turn }: AgentAndTurn, toRestart: boolean, acknowledged: boolean): void {
  if (!toRestart) settleInterrupted(tx, turn, acknowledged ? "interrupted" : "unknown");
  else if (turn.status === "running") restartTurn(tx, turn, MODE_PROMPT);
  // The answer to its question will start the next attempt.
  else releaseAttempt(tx, turn);
}

/** Sends the prompt again in a new session, since a provider that was killed early may have saved none. */
function startOver(tx: Tx, agent: AgentRow, turn: TurnRow): void {
  const prompt = tx.store.inputs.allOfTurn(turn).findLast(({ kind }) => kind === "prompt");
  if (prompt) setInputState(tx, prompt, "pending");
  releaseAttempt(tx, turn);
  const message = `${agent.provider} no longer has the session ${agent.session_id}, so the request begins a new one.`;
  log(tx, turn, { type: "notice", data: { message } });
  tx.store.agents.update(agent, { session_id: null, memo: null });
  tx.store.turns.update(turn, { continuity: "new" });
}
