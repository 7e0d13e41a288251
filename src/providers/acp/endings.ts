import { RequestError } from "@agentclientprotocol/sdk/unstable";
import { z } from "zod/v3";
import { failure, toFailure } from "../../contract/errors.js";
import { blockedOn, type Ending, type ToolUse } from "../../contract/session.js";
import {
  agentFailed,
  emptyTurn,
  failed,
  isTransientStatus,
  PAYMENT_REQUIRED,
  stoppedAt,
  throttled,
} from "../shared/endings.js";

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

/** The finish reasons, in OpenAI's words, of a reply that is not whole. */
export const CUT_SHORT = ["length", "content_filter"];

const STOP_REASONS: Record<string, string> = {
  max_tokens: "it ran out of tokens",
  max_turn_requests: "it reached its limit of model requests",
  refusal: "the model refused",
  length: "it ran out of tokens",
  content_filter: "a filter stopped the model's reply",
  unfinished: "its model had not finished; a hook, or its own check for loops, may have stopped it",
};

/** For an agent that has made, without asking, a change that it would have been refused. */
export function unconfinedEnding(name: string, permissions: string, use: ToolUse): Ending {
  const message = `${name} changed a file unasked that ${permissions} doesn't let it change, so it was stopped.`;
  const hint = `Look at that change. Then remove the allow rules from ${name}'s settings, or use another provider.`;
  return failed(failure("unsupported", message, { hint, details: { ...use } }));
}

/** For an agent that would have its model answer without the prompt's images. */
export function imagesUnsupported(name: string, model: string | null): Ending {
  const message = `${name} leaves images out for ${model ?? "its model"}, which it doesn't know to take them.`;
  const hint = `Choose a --model that takes images, or declare in ${name}'s settings that this one does.`;
  return failed(failure("unsupported", message, { hint }));
}

/** An error that an agent passed on from its model's API, with whatever is known of it. */
export interface ApiError {
  message: string;
  /** The HTTP status. */
  status?: number;
  /** By default this is told from the status and the message. */
  cause?: Cause;
  details?: { rpc_code?: number; stop_reason?: string };
}

/** `quota` is an allowance that is used up, and `rate` is too many requests at once. */
export type Cause = "login" | "quota" | "rate" | "transient" | "other";

export function endingOfError(name: string, thrown: unknown): Ending {
  return thrown instanceof RequestError ? endingOfApiError(name, apiErrorIn(thrown)) : failed(toFailure(thrown));
}

export function endingOfApiError(name: string, error: ApiError): Ending {
  const { message, details } = error;
  const cause = causeOf(error);
  if (cause === "login" || cause === "quota") return stoppedAt(blockedOn(cause === "login" ? cause : "limit", message));
  if (cause === "rate") return throttled(message, null);
  return agentFailed(`${name} failed: ${message}`, { retryable: cause === "transient", details });
}

export function isTransient(ending: Ending): boolean {
  return ending.status === "failed" && ending.failure.retryable;
}

const AUTH_REQUIRED = -32000;

/** The protocol has a code only for a missing login. Agents pass on the API's status as the code, or in their words. */
export function apiErrorIn(error: RequestError): ApiError {
  const stop_reason = dataSchema.safeParse(error.data).data?.errorName;
  return {
    message: describeError(error),
    status: error.code >= 400 ? error.code : undefined,
    cause: error.code === AUTH_REQUIRED && !QUOTA.test(describeError(error)) ? "login" : undefined,
    details: { rpc_code: error.code, ...(stop_reason && { stop_reason }) },
  };
}

const STATUS = /(?:^|\berror: |\b(?:HTTP|status(?: code)?):? )([45]\d\d)\b/i;
const LOGIN =
  /\b(invalid|incorrect|missing|expired)[ _-](x-)?api[ _-]?key|api[ _]key.{0,12}(not valid|invalid|missing|expired)|\bunauthori[sz]ed\b|\bunauthenticated\b|not logged in/i;
const QUOTA =
  /\b(usage|spend(ing)?)[ _-]?limit|(exceeded|exhausted) your .*quota|(?<!disk )\bquota (is |has been )?(exceeded|exhausted)|credit balance|insufficient[ _](credits|balance|funds|quota)/i;
const RATE = /\brate[ _-]?limit|too many requests|resource[ _]exhausted|\bper.minute\b/i;
const TRANSIENT =
  /overloaded|internal server error|(service|temporarily) unavailable|bad gateway|timed out|fetch failed|(connection|network) (error|reset|refused|closed)|socket (hang up|.*closed)|\bterminated\b|\bE(CONN[A-Z]+|TIMEDOUT|PIPE|AI_AGAIN|NOTFOUND)\b/i;

/** This reads errors alone, never what the model said. A status decides before any words. */
export function causeOf({ message, cause, status = Number(STATUS.exec(message)?.[1]) }: ApiError): Cause {
  if (cause) return cause;
  if (status === PAYMENT_REQUIRED) return "quota";
  if (status === 401) return "login";
  if (isTransientStatus(status)) return "transient";
  if (status === 429) return QUOTA.test(message) && !RATE.test(message) ? "quota" : "rate";
  if (!status && RATE.test(message)) return "rate";
  // Some APIs give a spend cap or a bad key as a 400 or a 403.
  if (status && status !== 400 && status !== 403) return "other";
  if (QUOTA.test(message)) return "quota";
  if (LOGIN.test(message)) return "login";
  return !status && TRANSIENT.test(message) ? "transient" : "other";
}

/** Whether the error is about the account or the API, and so says nothing of the session or the setting asked for. */
export function isOutage(error: RequestError): boolean {
  return isStillStarting(error) || causeOf(apiErrorIn(error)) !== "other";
}

/** opencode 2 answers this when its start has taken over 5 s, as it does on a busy machine. */
export function isStillStarting(thrown: unknown): boolean {
  return thrown instanceof RequestError && apiErrorIn(thrown).details?.stop_reason === "ServiceUnavailableError";
}

const dataSchema = z.object({ details: z.string(), message: z.string(), errorName: z.string() }).partial();

/** An agent's uncaught error is a bare "Internal error", with the cause in its data. */
export function describeError({ message, data }: RequestError): string {
  const more = dataSchema.safeParse(data).data;
  return [message, more?.details ?? more?.message].filter(Boolean).join(": ");
}
