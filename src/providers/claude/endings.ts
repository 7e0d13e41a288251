import { blockedOn } from "../../contract/blocked.js";
import { type Failure, failure } from "../../contract/errors.js";
import { isoTime } from "../../os/time.js";
import { failed, MEND_HINT, reportedFailure, stoppedAt } from "../endings.js";
import type { Ending } from "../session.js";
import { type Exit, exitFailure } from "../stdio-process.js";
import { OUTPUT_TOOL } from "./content.js";
import type { ClaudeRecord, RecordOf, SystemRecord } from "./records.js";

type Retry = Extract<SystemRecord, { subtype: "api_retry" }>;

/** Claude retries for three minutes. These are how long orcr lets it, in all, for one request. */
const PATIENCE_MS: Record<string, number> = { authentication_failed: 1000, rate_limit: 10_000 };

const BLOCKING_ERRORS: Record<string, "login" | "limit"> = {
  authentication_failed: "login",
  rate_limit: "limit",
  billing_error: "limit",
};

const OVERFLOWS = ["prompt_too_long", "blocking_limit"];

/** Works out what Claude's results and retries mean. It goes by Claude's error codes, never by what a reply says. */
export class Judge {
  private apiError: string | undefined;
  private resetsAt: number | null = null;
  private retryingMs = 0;
  private lastOutput: string | undefined;

  read(record: ClaudeRecord): void {
    if (record.type === "assistant" && !record.parent_tool_use_id) {
      this.apiError = record.error;
      for (const block of record.message.content) {
        if (block.type === "tool_use" && block.name === OUTPUT_TOOL) this.lastOutput = JSON.stringify(block.input);
      }
    }
    if (record.type === "rate_limit_event") {
      const { status, resetsAt } = record.rate_limit_info;
      this.resetsAt = status === "rejected" && resetsAt ? resetsAt * 1000 : null;
    }
  }

  /** An API error has the subtype "success" too, so only `is_error` tells. */
  ofResult(result: RecordOf<"result">, sentRaw: boolean): Ending {
    const { is_error, subtype, terminal_reason, api_error_status = null } = result;
    const text = result.result ?? result.errors.join("\n");
    // Without a terminal reason the model never ran: a slash command answered, or a hook stopped the prompt.
    if (!is_error && (terminal_reason || sentRaw)) return { status: "completed", text };
    if (terminal_reason?.startsWith("aborted")) return { status: "interrupted" };
    const gone = sessionGone(text);
    if (gone) return failed(gone);
    // The model did answer, each time against the schema. orcr's own validation says how, and owns the retries.
    if (subtype === "error_max_structured_output_retries" && this.lastOutput)
      return { status: "completed", text: this.lastOutput };
    if (OVERFLOWS.includes(terminal_reason ?? "")) return overflow();
    return (
      blockedBy(this.apiError, text, this.resetsAt) ??
      apiFailure(text || terminal_reason || subtype, terminal_reason ?? null, api_error_status)
    );
  }

  /** Null while the retry is worth waiting for. */
  ofRetry(retry: Retry): Ending | null {
    this.retryingMs = (retry.attempt === 1 ? 0 : this.retryingMs) + retry.retry_delay_ms;
    if (this.retryingMs <= (PATIENCE_MS[retry.error] ?? Number.POSITIVE_INFINITY)) return null;
    // Claude's own first delay is half a second, so a longer one is the server's word.
    if (retry.attempt === 1) this.resetsAt ??= Date.now() + retry.retry_delay_ms;
    return blockedBy(retry.error, `claude's request was refused: ${describeRetry(retry)}.`, this.resetsAt);
  }
}

/** For a request that the TUI has given up. It has no code for an overflow. */
export function endingOfApiError(error: string, text: string, status: number | null): Ending {
  if (text.startsWith("Prompt is too long")) return overflow();
  return blockedBy(error, text, null) ?? apiFailure(text || error, "api_error", status);
}

function blockedBy(error: string | undefined, message: string, resetsAt: number | null): Ending | null {
  const kind = BLOCKING_ERRORS[error ?? ""];
  if (!kind) return null;
  const resets_at = kind === "limit" ? isoTime(resetsAt) : null;
  return stoppedAt(blockedOn(kind, message, { resets_at }));
}

function overflow(): Ending {
  const hint = "Put long text in a file, and ask the agent to read the parts that it needs.";
  return reportedFailure(
    failure("unsupported", "The prompt doesn't fit the context window of claude's model.", { hint }),
  );
}

function apiFailure(text: string, reason: string | null, api_error_status: number | null): Ending {
  const cause = failure("agent_failed", `claude failed: ${text}`, {
    hint: MEND_HINT,
    retryable: api_error_status !== null && api_error_status >= 500,
    details: { reason, api_error_status },
  });
  return reportedFailure(cause);
}

/** The failure for Claude's error, if that says that it can't find the session. */
export function sessionGone(error: string): Failure | null {
  if (!error.startsWith("No conversation found")) return null;
  const hint = "The session's file is gone from Claude's home. Start a new agent.";
  return failure("continuity_unverified", `claude: ${error}`, { hint });
}

export function describeRetry({ error, error_status, attempt }: Retry): string {
  return `${error}${error_status ? ` (HTTP ${error_status})` : ""} on attempt ${attempt}`;
}

export function endingOfExit(exit: Exit): Ending {
  if (!exit.stderr.includes("cannot be used with root/sudo privileges")) return failed(exitFailure("claude", exit));
  return failed(
    failure("unsupported", "claude refuses bypass permissions to root.", {
      hint: "Pass --permissions edit, or run orcr as a user other than root.",
      details: { stderr: exit.stderr },
    }),
  );
}

export function protocolMismatch(what: string): Ending {
  const hint = "Install a version of Claude Code that `orcr providers` lists as tested, or a later one.";
  return failed(failure("protocol_mismatch", `claude ${what}.`, { hint }));
}
