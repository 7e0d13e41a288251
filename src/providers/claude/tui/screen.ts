import { blockedOn, type Ending } from "../../../contract/session.js";
import { stoppedAt, throttled } from "../../shared/endings.js";

const RULE = /^\u2500{3}.*$/m;
const PLACEHOLDER = /^(Try ".*"|Press up to edit queued messages|Send a message to try again)$/;

/** The line of the spinner. What the model says is drawn behind another mark, or indented. */
const RETRY = /^[\u00b7\u2722-\u273d*] ((401|429)\b.*) \u00b7 retrying in .* attempt (\d+)\/\d+/im;
/** By HTTP status, the attempt at which orcr gives up. Claude would try ten times, for three minutes. */
const LAST_ATTEMPT = { 401: 2, 429: 5 };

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
  const [, error, status, attempt] = RETRY.exec(screen) ?? [];
  if (!status || Number(attempt) < LAST_ATTEMPT[status as "401" | "429"]) return null;
  const message = `claude's request was refused: ${error}`;
  return status === "401" ? stoppedAt(blockedOn("login", message)) : throttled(message, null);
}

export function isThrottled(screen: string): boolean {
  return RETRY.exec(screen)?.[2] === "429";
}
