import { z } from "zod/v3";
import { blockedOn, blockedOnQuestions, type Ending, type Question } from "../../../contract/session.js";
import { parseJson } from "../../../os/json.js";
import { isoTime } from "../../../os/time.js";
import { agentFailed, emptyTurn, stoppedAt } from "../../shared/endings.js";
import type { Launch } from "../../shared/session.js";
import type { AgentMessage, HookRun, RateLimits, TurnError } from "../protocol/notifications.js";

const LIMITS = /^(usage|rate|\w+Spend)LimitExceeded$/;
const apiErrorSchema = z.object({ error: z.object({ message: z.string() }) });
const httpErrorSchema = z.record(z.object({ httpStatusCode: z.number() }));

/** Codex would retry a rejected key for 7 seconds. This many rejections leave it time to refresh a token. */
export const MAX_LOGIN_REJECTIONS = 3;

/** Tracks the errors and rate limits of the model's API during a turn, and says how an error ends the turn. */
export class ApiErrors {
  rateLimits: RateLimits | null = null;
  private loginRejections = 0;

  /** `timeZone` is the TZ that Codex runs in. */
  constructor(private readonly timeZone: string | undefined) {}

  endingOf(error: TurnError): Ending {
    const message = describeError(error);
    if (isLoginError(error)) return stoppedAt(blockedOn("login", message));
    if (LIMITS.test(String(error.codexErrorInfo)) || httpStatus(error) === 429) {
      const resets_at = isoTime(resetOfWindows(this.rateLimits) ?? resetInProse(error.message, this.timeZone));
      return stoppedAt(blockedOn("limit", message, { resets_at }));
    }
    const stop_reason = /Incomplete response returned, reason: (\w+)/.exec(message)?.[1];
    const details = { codex_error: error.codexErrorInfo ?? null, ...(stop_reason && { stop_reason }) };
    const retryable = error.codexErrorInfo === "serverOverloaded";
    return agentFailed(`codex failed: ${message}`, { retryable, details });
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

/** For a turn that Codex ended early with no error. `reason` is the status or the reason that Codex gave. */
export function stoppedEarly(reason: string): Ending {
  return agentFailed(`codex stopped early: ${reason}.`, { details: { stop_reason: reason } });
}

export function stoppedByHook({ eventName, status, entries }: HookRun): Ending {
  const message = [`codex was stopped by a ${eventName} hook`, ...entries.map(({ text }) => text)].join(": ");
  return agentFailed(message, { details: { stop_reason: status, hook: eventName } });
}

/** For a turn that Codex calls completed although the prompt never entered the conversation. */
export function promptBlocked(): Ending {
  return agentFailed("codex didn't take the prompt; a hook may have blocked it.");
}

function isLoginError(error: TurnError): boolean {
  const keyUnset = error.message.startsWith("Missing environment variable");
  return keyUnset || error.codexErrorInfo === "unauthorized" || httpStatus(error) === 401;
}

export function describeError({ message, additionalDetails }: TurnError): string {
  const text = apiErrorSchema.safeParse(parseJson(message)).data?.error.message ?? message;
  return additionalDetails ? `${text}: ${additionalDetails}` : text;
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

/** The messages that make up one answer. */
class Pieces {
  private pieces: AgentMessage[] = [];
  /** Set when what the model says next is a new answer. */
  superseded = false;

  get texts(): string[] {
    return this.pieces.map(({ text }) => text);
  }

  add(message: AgentMessage): void {
    if (this.superseded) {
      // A partial answer stands through later tool calls, until a final one has closed it.
      const isClosed = this.pieces.at(-1)?.phase === "final_answer";
      this.pieces = isClosed ? [] : this.pieces.filter(({ phase }) => phase === "partial_answer");
    }
    this.superseded = false;
    // When Codex retries a broken stream, the model may say the same again.
    if (!this.texts.includes(message.text)) this.pieces.push(message);
  }
}

/** What the agent has said in a turn, and so its answer. */
export class FinalAnswer {
  private readonly answer = new Pieces();
  /** Commentary, which is the answer only if there is no other. */
  private readonly commentary = new Pieces();
  private questions: Question[] = [];

  constructor(private readonly launch: Launch) {}

  add(message: AgentMessage): void {
    const { text, phase, delivery, questions } = message;
    // An async message comes from a tool, though Codex marks it as a final answer.
    const isCommentary = phase === "commentary" || delivery === "async";
    if (text.trim() !== "" && !questions?.length) (isCommentary ? this.commentary : this.answer).add(message);
    for (const { title, options } of questions ?? []) {
      this.questions.push({
        id: `q${this.questions.length + 1}`,
        text: title,
        options: (options ?? []).map((label) => ({ label, description: null })),
        multiple: false,
      });
    }
  }

  /** The model's response is over, or it has called a tool. What it says next is a new answer. */
  pause(): void {
    this.answer.superseded = true;
    this.commentary.superseded = true;
  }

  /** A message to the agent counts as the reply to its questions. */
  noteUserMessage(): void {
    this.pause();
    this.questions = [];
  }

  /** How a turn ends that Codex called completed. */
  ending({ usedTools }: { usedTools: boolean }): Ending {
    const texts = [this.answer.texts, this.commentary.texts].find(({ length }) => length > 0);
    // Under a schema each message is a whole value.
    const text = (this.launch.outputSchema ? texts?.at(-1) : texts?.join("\n\n")) ?? null;
    if (this.questions.length > 0) return { status: "blocked", blocked: blockedOnQuestions(this.questions), text };
    return text !== null || usedTools ? { status: "completed", text: text ?? "" } : emptyTurn("codex");
  }
}
