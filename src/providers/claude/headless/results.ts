import { blockedOn, type Ending } from "../../../contract/session.js";
import type { Environment } from "../../../os/environment.js";
import { LONG_NUMBER } from "../../../os/json/exact.js";
import { parseJson } from "../../../os/json/json.js";
import { failed, stoppedAt, throttled } from "../../shared/endings.js";
import { OUTPUT_TOOL } from "../protocol/content.js";
import { resetOf } from "../protocol/quota.js";
import type { ClaudeRecord, RecordOf, SystemRecord } from "../protocol/records.js";
import { endingOfApiError, MAX_RETRIES_VARIABLE } from "../turn/api-errors.js";
import { FinalAnswer, overflow, sessionGone, stoppedFor } from "../turn/endings.js";

type Retry = Extract<SystemRecord, { subtype: "api_retry" }>;

/**
 * Claude retries a request for three minutes. For these errors orcr gives up after this much total delay. Any other
 * is left to Claude, whose own retry keeps its subagents and background commands alive.
 */
const MAX_RETRY_MS: Record<string, number> = { authentication_failed: 1000, rate_limit: 10_000 };

const OVERFLOWS = ["prompt_too_long", "blocking_limit"];

/** Turns Claude's results and retries into endings. It goes by Claude's error codes, never by what the model says. */
export class Results {
  private readonly finalAnswer = new FinalAnswer();
  private apiError: { error: string | undefined; cause?: string | undefined } = { error: undefined };
  private resetsAt: number | null = null;
  private retryingMs = 0;
  /** Whether Claude has retried a 429 since the model last replied. */
  private wasThrottled = false;
  private lastOutput: string | undefined;
  private streamedInput = "";
  /** Claude parses a structured answer, which rounds long numbers. This maps its version to what the model wrote. */
  private readonly asWritten = new Map<string, string>();

  constructor(private readonly env: Environment) {}

  read(record: ClaudeRecord): void {
    if (record.type === "assistant" && !record.parent_tool_use_id) {
      this.apiError = { error: record.error, cause: record.api_error };
      if (!record.error) this.wasThrottled = false;
      this.finalAnswer.addReply(record.message);
      if (!record.error) this.finalAnswer.stop(record.message.stop_reason);
      for (const block of record.message.content) {
        if (block.type === "tool_use" && block.name === OUTPUT_TOOL) this.lastOutput = JSON.stringify(block.input);
      }
    } else if (record.type === "user" && record.isSynthetic && !record.parent_tool_use_id) {
      this.finalAnswer.addNote(record.message.content);
    } else if (record.type === "stream_event") this.readStream(record);
    else if (record.type === "rate_limit_event") this.resetsAt = resetOf(record.rate_limit_info);
  }

  ofResult(result: RecordOf<"result">, sentRaw: boolean): Ending {
    const ending = this.classify(result, sentRaw);
    return ending.status === "completed" ? { ...ending, text: this.asWritten.get(ending.text) ?? ending.text } : ending;
  }

  private readStream({ event }: RecordOf<"stream_event">): void {
    if (event.type === "message_delta") this.finalAnswer.stop(event.delta.stop_reason);
    else if (event.type === "content_block_start") this.streamedInput = "";
    else if (event.type === "content_block_delta") this.streamedInput += event.delta.partial_json;
    else if (event.type === "content_block_stop" && LONG_NUMBER.test(this.streamedInput))
      this.asWritten.set(JSON.stringify(parseJson(this.streamedInput)), this.streamedInput);
  }

  /** The subtype alone is not enough: an API error and a hook's stop also have the subtype "success". */
  private classify(result: RecordOf<"result">, sentRaw: boolean): Ending {
    const { is_error, subtype, terminal_reason, api_error_status: status, stop_reason: stopReason } = result;
    const text = result.result ?? result.errors.join("\n");
    if (result.structured_output !== undefined) this.finalAnswer.replace(text);
    if (!is_error && terminal_reason === "completed") return this.finalAnswer.ending(text);
    // Without a terminal reason the model never ran: a slash command answered, or a hook stopped the prompt.
    if (!terminal_reason && !is_error) return sentRaw ? { status: "completed", text } : stoppedFor(null, text);
    if (terminal_reason?.startsWith("aborted")) return { status: "interrupted" };
    if (!is_error) return stoppedFor(terminal_reason ?? null);
    const gone = sessionGone(text);
    if (gone) return failed(gone);
    // Every answer broke the schema. orcr's own validation explains how, and decides on retries.
    if (subtype === "error_max_structured_output_retries" && this.lastOutput)
      return { status: "completed", text: this.lastOutput };
    if (OVERFLOWS.includes(terminal_reason ?? "")) return overflow();
    if (terminal_reason !== "api_error") return stoppedFor(terminal_reason ?? subtype, text);
    const atOnce = !this.wasThrottled && this.env[MAX_RETRIES_VARIABLE] !== "0";
    return endingOfApiError({ ...this.apiError, text, status, stopReason, resetsAt: this.resetsAt, atOnce });
  }

  /** Null while the retry is worth waiting for. */
  ofRetry(retry: Retry): Ending | null {
    this.wasThrottled ||= retry.error === "rate_limit";
    this.retryingMs = (retry.attempt === 1 ? 0 : this.retryingMs) + retry.retry_delay_ms;
    if (this.retryingMs <= (MAX_RETRY_MS[retry.error] ?? Number.POSITIVE_INFINITY)) return null;
    const message = `claude's request was refused: ${describeRetry(retry)}.`;
    if (retry.error === "authentication_failed") return stoppedAt(blockedOn("login", message));
    // Claude's own first delay is half a second, so a longer one came from the server and says when the limit lifts.
    const asked = retry.attempt === 1 ? Date.now() + retry.retry_delay_ms : null;
    return throttled(message, retry.usage_limit?.resets_at ? retry.usage_limit.resets_at * 1000 : asked);
  }
}

export function describeRetry({ error, error_status, attempt }: Retry): string {
  return `${error}${error_status ? ` (HTTP ${error_status})` : ""} on attempt ${attempt}`;
}
