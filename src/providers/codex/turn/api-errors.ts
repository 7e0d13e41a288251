import { z } from "zod/v3";
import { readDuration } from "../../../contract/duration.js";
import { blockedOn, type Ending, type QuotaWindow, type SessionEvent } from "../../../contract/session.js";
import { parseJson } from "../../../os/json/json.js";
import { isoTime } from "../../../os/time.js";
import { agentFailed, isTransientStatus, PAYMENT_REQUIRED, stoppedAt, throttled } from "../../shared/endings.js";
import type { RateLimits, TurnError } from "../protocol/notifications.js";

const LIMIT_EXCEEDED = /^(usage|\w+Spend)LimitExceeded$/;
const TRANSIENT = ["serverOverloaded", "internalServerError", "flexUnavailable", "policyCapacityUnavailable"];
/** Codex gives these no code but `other`. */
const CUT_OFF = /^(stream disconnected before completion|request timed out|Error while reading the server response)/;
const apiErrorSchema = z.object({ error: z.object({ message: z.string() }) });
const httpErrorSchema = z.record(z.object({ httpStatusCode: z.number().nullable() }));

/** Codex would retry a rejected key for 7 seconds. This many rejections leave it time to refresh a token. */
export const MAX_LOGIN_REJECTIONS = 3;

/** Tracks the errors and rate limits of the model's API during a turn, and says how an error ends the turn. */
export class ApiErrors {
  private rateLimits: RateLimits | null = null;
  private loginRejections = 0;

  /** `timeZone` is the TZ that Codex runs in. */
  constructor(
    private readonly timeZone: string | undefined,
    private readonly emit: (event: SessionEvent) => void,
  ) {}

  /** Codex sends these after every request, with no windows unless the account has an allowance. */
  noteRateLimits(limits: RateLimits): void {
    this.rateLimits = limits;
    const windows = windowsOf(limits);
    if (windows.length > 0) this.emit({ type: "quota", windows });
  }

  endingOf(error: TurnError): Ending {
    const [message, status] = [describeError(error), httpStatus(error)];
    if (isLoginError(error)) return stoppedAt(blockedOn("login", message));
    if (LIMIT_EXCEEDED.test(String(error.codexErrorInfo)) || status === PAYMENT_REQUIRED) {
      const resets_at = isoTime(resetOfWindows(this.rateLimits) ?? resetInProse(error.message, this.timeZone));
      return stoppedAt(blockedOn("limit", message, { resets_at }));
    }
    if (error.codexErrorInfo === "rateLimitExceeded" || status === 429) return throttled(message, resetAfter(message));
    const stop_reason = /Incomplete response returned, reason: (\w+)/.exec(message)?.[1];
    const details = { codex_error: error.codexErrorInfo ?? null, ...(stop_reason && { stop_reason }) };
    // Codex calls a filtered reply a disconnected stream.
    return agentFailed(`codex failed: ${message}`, { retryable: !stop_reason && isTransient(error), details });
  }

  /** Null while Codex's retries are worth waiting for. */
  endingOfRetry(error: TurnError): Ending | null {
    if (!isLoginError(error) || ++this.loginRejections < MAX_LOGIN_REJECTIONS) return null;
    return this.endingOf({ ...error, message: error.additionalDetails ?? error.message, additionalDetails: null });
  }

  /** Call when the model has answered. */
  recover(): void {
    this.loginRejections = 0;
  }
}

function isLoginError(error: TurnError): boolean {
  const keyUnset = error.message.startsWith("Missing environment variable");
  return keyUnset || error.codexErrorInfo === "unauthorized" || httpStatus(error) === 401;
}

export function describeError({ message, additionalDetails }: TurnError): string {
  const text = apiErrorSchema.safeParse(parseJson(message)).data?.error.message ?? message;
  return additionalDetails ? `${text}: ${additionalDetails}` : text;
}

function isTransient(error: TurnError): boolean {
  const status = httpStatus(error);
  if (status !== undefined) return status === null || isTransientStatus(status);
  return TRANSIENT.includes(String(error.codexErrorInfo)) || CUT_OFF.test(error.message);
}

/** Null for a connection that failed with no status, and undefined for an error of any other kind. */
function httpStatus({ codexErrorInfo }: TurnError): number | null | undefined {
  return Object.values(httpErrorSchema.safeParse(codexErrorInfo).data ?? {})[0]?.httpStatusCode;
}

/** Some models have an allowance of their own, beside the general one that is called `codex`. */
function windowsOf({ limitId, ...windows }: RateLimits): QuotaWindow[] {
  const prefix = limitId && limitId !== "codex" ? `${limitId}.` : "";
  return Object.entries(windows).flatMap(([name, window]) => {
    const resets_at = isoTime(window?.resetsAt ? window.resetsAt * 1000 : null);
    return window ? { name: prefix + name, used_percent: window.usedPercent, resets_at } : [];
  });
}

/** Reads "Please try again in 1m30s." */
function resetAfter(message: string): number | null {
  const wait = readDuration(/try again in (\d[\d.hms]*[hms])\b/i.exec(message)?.[1] ?? "");
  return typeof wait === "number" ? Date.now() + wait : null;
}

function resetOfWindows(limits: RateLimits | null): number | null {
  const resets = [limits?.primary, limits?.secondary].flatMap((window) =>
    window?.resetsAt && window.usedPercent >= 100 ? [window.resetsAt * 1000] : [],
  );
  return resets.length > 0 ? Math.max(...resets) : null;
}

/** Reads "Try again at Jan 1st, 2100 12:00 AM." or, for today, "try again at 3:45 PM.", in Codex's local time. */
function resetInProse(message: string, timeZone: string | undefined): number | null {
  const [, day, time] = /try again at (?:(\w+ \d+\w\w, \d{4}) )?(\d+:\d\d [AP]M)/i.exec(message) ?? [];
  if (time === undefined) return null;
  try {
    const wallClock = (at: number): number => Date.parse(`${new Date(at).toLocaleString("en-US", { timeZone })} UTC`);
    const date = day?.replace(/\w\w,/, ",") ?? new Date().toLocaleDateString("en-US", { timeZone });
    const stated = Date.parse(`${date} ${time} UTC`);
    const nearly = stated - (wallClock(stated) - stated);
    const reset = stated - (wallClock(nearly) - nearly);
    return Number.isNaN(reset) ? null : reset;
  } catch {
    // TZ may be a POSIX rule, which Intl doesn't know.
    return null;
  }
}
