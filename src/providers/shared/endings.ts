import { type Failure, failure } from "../../contract/errors.js";
import { type Blocked, blockedOn, type Ending } from "../../contract/session.js";
import { isoTime } from "../../os/time.js";

export const FIX_HINT = "Mend the cause, then start again or use `agent resume --recover`.";

const TRANSIENT_HINT = "This usually passes. Later, start again or use `agent resume --recover`.";

export const PAYMENT_REQUIRED = 402;

/** Whether the vendors' own SDKs would retry a request that got this HTTP status, a 429 aside. */
export function isTransientStatus(status: number | null | undefined): boolean {
  return status === 408 || status === 409 || (status ?? 0) >= 500;
}

export const SILENT_INTERRUPT: Ending = { status: "interrupted", silent: true };

/** A failure that orcr detected: the provider died, broke its protocol or ignored a setting. */
export function failed(failure: Failure): Ending {
  return { status: "failed", failure, reported: false };
}

/** A failure that the provider itself reported. */
export function reportedFailure(failure: Failure): Ending {
  return { status: "failed", failure, reported: true };
}

/** A failure that the provider reported, for a cause that has no error code of its own. */
export function agentFailed(message: string, extras: Parameters<typeof failure>[2] = {}): Ending {
  const hint = extras.retryable ? TRANSIENT_HINT : FIX_HINT;
  return reportedFailure(failure("agent_failed", message, { hint, ...extras }));
}

/** For a turn that the provider calls finished, though its model neither said nor did anything. */
export function emptyTurn(provider: string, details: Failure["details"] = {}): Ending {
  const hint = "The model's reply was empty or withheld. Rephrase, then start again or resume with --recover.";
  return failed(
    failure("agent_failed", `${provider} ended its turn without a word or a tool call.`, { hint, details }),
  );
}

/** The turn ended without an answer, on something that the caller can resolve, such as a login or a usage limit. */
export function stoppedAt(blocked: Blocked): Ending {
  return { status: "blocked", blocked, text: null };
}

/** A rate limit that lasts longer than this is treated as a usage limit. */
const SHORT_LIMIT_MS = 5 * 60_000;

/** The API refused a request for coming too fast, and not because an allowance is used up. */
export function throttled(message: string, resetsAt: number | null): Ending {
  const resets_at = isoTime(resetsAt);
  if (resetsAt !== null && resetsAt - Date.now() > SHORT_LIMIT_MS)
    return stoppedAt(blockedOn("limit", message, { resets_at }));
  return reportedFailure(failure("rate_limited", message, { details: { resets_at } }));
}

export const STDERR_TAIL_CHARS = 2000;

export interface Exit {
  /** Such as "exited with code 1". */
  how: string;
  code: number | null;
  stderr: string;
}

/** The failure of a turn whose provider went away before it gave an outcome. */
export function exitFailure(provider: string, { how, code, stderr }: Exit): Failure {
  const lastLine = stderr.split("\n").at(-1);
  return failure("agent_failed", `${provider} ${how} before it ended its turn${lastLine ? `: ${lastLine}` : ""}`, {
    hint: "Read details.stderr, mend the cause, then start again or resume with --recover.",
    details: { exit_code: code, stderr },
  });
}
