import { RequestError } from "@agentclientprotocol/sdk/unstable";
import { z } from "zod/v3";
import { failure, toFailure } from "../../contract/errors.js";
import { type Blocked, blockedOn, type Ending, type ToolUse } from "../../contract/session.js";
import { agentFailed, emptyTurn, failed, stoppedAt } from "../shared/endings.js";

interface TurnSummary {
  stopReason: string;
  text: string;
  /** A call that was denied, if the agent has said nothing since its last call. */
  lastDenied: ToolUse | null;
  /** Whether the agent may rightly have nothing to say: it used tools, or ran a command of its own. */
  maySayNothing: boolean;
}

/** Agents say `end_turn` also when they give up, so an empty answer doesn't always complete the turn. */
export function endingOfTurn(name: string, { stopReason, text, lastDenied, maySayNothing }: TurnSummary): Ending {
  if (stopReason === "cancelled") return { status: "interrupted" };
  const details = { stop_reason: stopReason, text };
  if (stopReason !== "end_turn") {
    const reason = STOP_REASONS[stopReason] ?? `it gave the stop reason ${stopReason}`;
    const hint = "Rephrase or split the task, then start again or resume with --recover.";
    return agentFailed(`${name} stopped early: ${reason}.`, { hint, details });
  }
  if (lastDenied) {
    const message = `${name} stopped with no answer after ${lastDenied.tool} was denied. Tell it how to go on.`;
    return stoppedAt(blockedOn("unknown", message));
  }
  return text !== "" || maySayNothing ? { status: "completed", text } : emptyTurn(name, details);
}

const STOP_REASONS: Record<string, string> = {
  max_tokens: "it ran out of tokens",
  max_turn_requests: "it reached its limit of model requests",
  refusal: "the model refused",
  length: "it ran out of tokens",
  unfinished: "its last request has no whole reply; a hook may have stopped it",
};

/** For an agent that has made, without asking, a change that it would have been refused. */
export function unconfinedEnding(name: string, permissions: string, use: ToolUse): Ending {
  const message = `${name} changed a file unasked that ${permissions} doesn't let it change, so it was stopped.`;
  const hint = `Look at that change. Then remove the allow rules from ${name}'s settings, or use another provider.`;
  return failed(failure("unsupported", message, { hint, details: { ...use } }));
}

export function endingOfError(name: string, thrown: unknown): Ending {
  if (!(thrown instanceof RequestError)) return failed(toFailure(thrown));
  const blocked = loginOrLimitIn(thrown);
  if (blocked) return stoppedAt(blocked);
  const message = `${name} failed: ${describeError(thrown)}`;
  const stop_reason = dataSchema.safeParse(thrown.data).data?.errorName;
  const details = { rpc_code: thrown.code, ...(stop_reason && { stop_reason }) };
  return agentFailed(message, { details });
}

const AUTH_REQUIRED = -32000;
const LOGIN =
  /\b(invalid|incorrect|missing|expired)[ _-](x-)?api[ _-]?key|api[ _]key.{0,12}(not valid|invalid|missing|expired)|\bunauthori[sz]ed\b|\bunauthenticated\b|not logged in/i;
const LIMIT = /\b(rate|usage)[ _-]?limit|\bquota\b|too many requests|resource[ _]exhausted/i;

/**
 * The protocol has a code for a missing login and none for a limit. Agents pass on the model API's HTTP status, or
 * only its words. This reads errors alone, never what the model said.
 */
export function loginOrLimitIn(error: RequestError): Blocked | null {
  const message = describeError(error);
  if (error.code === 429 || LIMIT.test(message)) return blockedOn("limit", message);
  if (error.code === AUTH_REQUIRED || error.code === 401 || LOGIN.test(message)) return blockedOn("login", message);
  return null;
}

const dataSchema = z.object({ details: z.string(), message: z.string(), errorName: z.string() }).partial();

/** An agent's uncaught error is a bare "Internal error", with the cause in its data. */
export function describeError({ message, data }: RequestError): string {
  const more = dataSchema.safeParse(data).data;
  return [message, more?.details ?? more?.message].filter(Boolean).join(": ");
}
