import { blockedOn, type Ending } from "../../../contract/session.js";
import { isoTime } from "../../../os/time.js";
import { agentFailed, isTransientStatus, PAYMENT_REQUIRED, stoppedAt, throttled } from "../../shared/endings.js";
import { overflow } from "./endings.js";

/** A request that Claude has given up. */
export interface ApiError {
  /** Claude's code for it, an `SDKAssistantMessageError`. */
  error: string | undefined;
  /** A finer code, which only some errors have. */
  cause?: string | undefined;
  text: string;
  status?: number | null | undefined;
  stopReason?: string | null | undefined;
  resetsAt?: number | null;
  /** Whether Claude is known not to have retried a 429. It gives one up when the API asks for a wait of over a minute. */
  atOnce?: boolean;
}

/** The user's own limit on Claude's retries of a request. */
export const MAX_RETRIES_VARIABLE = "CLAUDE_CODE_MAX_RETRIES";

const LOGIN_ERRORS = [
  "authentication_failed",
  "oauth_org_not_allowed",
  "account_on_hold",
  "verification_required",
  "cloud_credential_error",
];
const TRANSIENT_ERRORS = ["overloaded", "server_error"];

/** A spend cap comes as HTTP 400, 403 or 429, which Claude reports as a bad request, a bad login or a rate limit. */
const SPEND_CAP = /^API Error: .{0,30}You have reached your (?:\w+ ){0,2}API usage limits(?:.* on (\S+) at (\S+) UTC)?/;

export function endingOfApiError(apiError: ApiError): Ending {
  const { error, text, status = null, stopReason, resetsAt = null } = apiError;
  // The TUI has no error code for a context overflow.
  if (text.startsWith("Prompt is too long")) return overflow();
  const [capped, day, time] = SPEND_CAP.exec(text) ?? [];
  if (capped) return atLimit(text, Date.parse(`${day}T${time}Z`) || null);
  if (isThrottling(apiError)) return throttled(text, null);
  if (error === "rate_limit" || error === "billing_error" || status === PAYMENT_REQUIRED)
    return atLimit(text, resetsAt);
  if (LOGIN_ERRORS.includes(error ?? "")) return stoppedAt(blockedOn("login", text));
  return agentFailed(`claude failed: ${text || error}`, {
    retryable: isTransient(apiError),
    details: { reason: stopReason === "refusal" ? stopReason : "api_error", error, api_error_status: status },
  });
}

function atLimit(message: string, resetsAt: number | null): Ending {
  return stoppedAt(blockedOn("limit", message, { resets_at: isoTime(resetsAt) }));
}

/** Claude has words of its own for a subscription's usage limit, and quotes the API for any other 429. */
function isThrottling({ error, text, atOnce }: ApiError): boolean {
  return error === "rate_limit" && text.startsWith("API Error") && (!atOnce || text.includes("not your usage limit"));
}

function isTransient({ error, cause, status }: ApiError): boolean {
  // Claude calls a certificate that it can't trust a server error, and a stream that ends with no event unknown.
  if (cause?.startsWith("tls_")) return false;
  return TRANSIENT_ERRORS.includes(error ?? "") || cause === "unexpected_response" || isTransientStatus(status);
}
