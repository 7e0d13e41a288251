import { blockedOn, type Ending } from "../../../contract/session.js";
import { stoppedAt, throttled } from "../../shared/endings.js";

const RULE = /^\u2500{3}.*$/m;
const PLACEHOLDER = /^(Try ".*"|Press up to edit queued messages|Send a message to try again)$/;

/** The line of the spinner. What the model says is drawn behind another mark, or indented. */
const RETRY = /^[\u00b7\u2722-\u273d*] (.*) \u00b7 retrying in \d+([dhms]) .*attempt (\d+)\/\d+/im;

// That line quotes the API's error if it fits, and otherwise has a few words of Claude's own.
const LOGIN = /^(40[13]\b|Authentication failed)/;
const THROTTLING = /^(429\b|Rate limited)/;
/** Such as "5-hour limit reached" or "Weekly limit reached". */
const USAGE_LIMIT = /^(?!\d{3} ).* limit reached$/;

/** The attempt at which orcr gives up. Claude would try ten times, for three minutes. */
const LAST_ATTEMPT = { login: 2, limit: 5 };

/** These lines change even while the model is silent: the spinner's, and a notice that is aligned to the right. */
const TICKING = /^([\u00b7\u2722-\u273d*] | {40}).*$/gm;
/** A clock, and the mark of a call, which blinks. */
const FLICKER = /\b\d+[hms]\b|[\u25cf\u23fa\s]/g;
const TOKENS = /[\u2191\u2193] [\d.]+[km]? tokens/gi;

/** What changes while a reply streams in, and only then: its text, or the count of its tokens, a subagent's too. */
export function progressOn(screen: string): string {
  const conversation = screen.split(RULE).slice(0, -2).join("");
  return conversation.replace(TICKING, "").replace(FLICKER, "") + (screen.match(TOKENS) ?? []).join();
}

/** The box lies between the last two rules, and begins with the mark of a prompt or of shell mode. */
export function draftOn(screen: string): string | null {
  const box = screen.split(RULE).slice(1, -1).at(-1) ?? "";
  const [, mark, draft = ""] = /^\n([\u276f!])[ \u00a0]?(.*)\n$/s.exec(box) ?? [];
  if (mark === undefined) return null;
  if (mark === "!") return mark + draft;
  return PLACEHOLDER.test(draft) ? "" : draft;
}

/** Ends a turn whose request keeps being refused. Retries show only on the screen, not in a hook or the transcript. */
export function endingOfRetries(screen: string): Ending | null {
  const [, error = "", unitOfWait, attempt] = RETRY.exec(screen) ?? [];
  const message = `claude's request was refused: ${error}`;
  if (LOGIN.test(error)) return Number(attempt) < LAST_ATTEMPT.login ? null : stoppedAt(blockedOn("login", message));
  const isLast = Number(attempt) >= LAST_ATTEMPT.limit;
  if (USAGE_LIMIT.test(error)) return isLast || unitOfWait !== "s" ? stoppedAt(blockedOn("limit", message)) : null;
  return isLast && THROTTLING.test(error) ? throttled(message, null) : null;
}

export function isThrottled(screen: string): boolean {
  return THROTTLING.test(RETRY.exec(screen)?.[1] ?? "");
}
