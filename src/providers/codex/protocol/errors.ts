import { ZodError, z } from "zod/v3";
import { blockedOn } from "../../../contract/blocked.js";
import { type Failure, failure, toFailure } from "../../../contract/errors.js";
import type { Ending } from "../../../contract/session.js";
import { parseJson } from "../../../os/json.js";
import { isoTime } from "../../../os/time.js";
import { agentFailed, stoppedAt } from "../../shared/endings.js";
import { CallRefused } from "./app-server.js";
import type { HookRun, RateLimits, TurnError } from "./notifications.js";

const LIMITS = /^(usage|rate|\w+Spend)LimitExceeded$/;
const apiErrorSchema = z.object({ error: z.object({ message: z.string() }) });
const httpErrorSchema = z.record(z.object({ httpStatusCode: z.number() }));

/** How a turn ends that Codex called failed. `timeZone` is the TZ that Codex runs in. */
export function endingOfError(error: TurnError, limits: RateLimits | null, timeZone: string | undefined): Ending {
  const message = describeError(error);
  if (isLoginError(error)) return stoppedAt(blockedOn("login", message));
  if (LIMITS.test(String(error.codexErrorInfo)) || httpStatus(error) === 429) {
    const resets_at = isoTime(resetOfWindows(limits) ?? resetInProse(error.message, timeZone));
    return stoppedAt(blockedOn("limit", message, { resets_at }));
  }
  const stop_reason = /Incomplete response returned, reason: (\w+)/.exec(message)?.[1];
  const details = { codex_error: error.codexErrorInfo ?? null, ...(stop_reason && { stop_reason }) };
  const retryable = error.codexErrorInfo === "serverOverloaded";
  return agentFailed(`codex failed: ${message}`, { retryable, details });
}

/** For a turn that Codex ended early with no error. `reason` is its word for that. */
export function stoppedEarly(reason: string): Ending {
  const details = { stop_reason: reason };
  return agentFailed(`codex stopped early: ${reason}.`, { details });
}

export function stoppedByHook({ eventName, status, entries }: HookRun): Ending {
  const message = [`codex was stopped by a ${eventName} hook`, ...entries.map(({ text }) => text)].join(": ");
  const details = { stop_reason: status, hook: eventName };
  return agentFailed(message, { details });
}

/** For a turn that Codex calls completed although the prompt never entered the conversation. */
export function promptBlocked(): Ending {
  const message = "codex didn't take the prompt; a hook may have blocked it.";
  return agentFailed(message);
}

export function isLoginError(error: TurnError): boolean {
  const keyUnset = error.message.startsWith("Missing environment variable");
  return keyUnset || error.codexErrorInfo === "unauthorized" || httpStatus(error) === 401;
}

export function describeError({ message, additionalDetails }: TurnError): string {
  const text = apiErrorSchema.safeParse(parseJson(message)).data?.error.message ?? message;
  return additionalDetails ? `${text}: ${additionalDetails}` : text;
}

/** The failure for anything that was thrown while talking to Codex. */
export function failureOfThrown(thrown: unknown): Failure {
  if (thrown instanceof CallRefused) {
    return failure("agent_failed", `codex refused: ${thrown.message}`, {
      hint: "Check the agent's settings, its MCP servers and Codex's config.toml.",
    });
  }
  if (!(thrown instanceof ZodError)) return toFailure(thrown);
  return failure("protocol_mismatch", "codex sent a message that orcr can't read.", {
    hint: "Install a version of Codex that `orcr providers` lists as tested.",
    details: { issues: thrown.issues },
  });
}

function httpStatus({ codexErrorInfo }: TurnError): number | undefined {
  return Object.values(httpErrorSchema.safeParse(codexErrorInfo).data ?? {})[0]?.httpStatusCode;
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
