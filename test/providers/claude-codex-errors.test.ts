import { describe, expect, test } from "vitest";
import type { Ending, SessionEvent } from "../../src/contract/session.js";
import { Results } from "../../src/providers/claude/headless/results.js";
import { claude } from "../../src/providers/claude/index.js";
import { rateLimitSchema, resetOf, windowsOf } from "../../src/providers/claude/protocol/quota.js";
import { type RecordOf, readRecord } from "../../src/providers/claude/protocol/records.js";
import { endingOfRetries, isThrottled } from "../../src/providers/claude/tui/screen.js";
import { codex } from "../../src/providers/codex/index.js";
import { readTurnRecord } from "../../src/providers/codex/protocol/rollout.js";
import { ApiErrors } from "../../src/providers/codex/turn/api-errors.js";

/** What the core makes of an ending. It retries `transient` and `throttled`. */
function kindOf(ending: Ending | null) {
  if (ending?.status === "blocked") return ending.blocked.kind;
  if (ending?.status !== "failed") return ending?.status ?? "waits";
  const { code, retryable } = ending.failure;
  if (!ending.reported || !retryable) return code === "agent_failed" ? "final" : code;
  return code === "rate_limited" ? "throttled" : "transient";
}

const RESET = { seconds: 4_102_444_800, iso: "2100-01-01T00:00:00.000Z" };

// The codes are `SDKAssistantMessageError` and `TerminalReason` of Claude's Agent SDK, at the tested version.
describe("claude", () => {
  const retry = (error: string, attempt: number, retry_delay_ms: number, more = {}) =>
    ({ type: "system", subtype: "api_retry", error, attempt, retry_delay_ms, ...more }) as const;

  function endingOf(results: Results, { error, api_error, ...result }: Record<string, unknown>) {
    const message = { id: "m", model: "<synthetic>", content: [], usage: {} };
    results.read(readRecord({ type: "assistant", message, error, api_error }));
    const record = { type: "result", subtype: "success", is_error: true, terminal_reason: "api_error", ...result };
    return results.ofResult(readRecord(record) as RecordOf<"result">, false);
  }

  const CAP = "You have reached your specified API usage limits.";
  test.each([
    ["transient", "overloaded", 529],
    ["transient", "server_error", 500],
    ["transient", "server_error", null, "API Error: Connection dropped (ECONNRESET).", "connection_failed"],
    ["transient", "server_error", null, "Request timed out.", "request_timeout"],
    ["transient", "unknown", null, "API Error: API returned an empty or malformed response", "unexpected_response"],
    ["transient", "unknown", 408],
    ["transient", "unknown", 409],
    ["throttled", "rate_limit", 429, "API Error: Request rejected (429) · Slow down"],
    ["limit", "rate_limit", 429, "You've hit your 5-hour limit", "usage_limit_reached"],
    ["limit", "rate_limit", 429, `API Error: Request rejected (429) · ${CAP}`],
    ["limit", "unknown", 400, `API Error: 400 ${CAP}`],
    ["limit", "authentication_failed", 403, `API Error: 403 ${CAP}`],
    ["limit", "billing_error", 400],
    ["limit", "unknown", 402],
    ["login", "authentication_failed", 401],
    ["login", "oauth_org_not_allowed", 403],
    ["login", "account_on_hold", 403],
    ["login", "verification_required", 403],
    ["login", "cloud_credential_error", null],
    ["final", "server_error", null, "API Error: Unable to connect to API", "tls_untrusted_ca"],
    ["final", "invalid_request", 400],
    ["final", "model_not_found", 404],
    ["final", "max_output_tokens", null],
    ["final", "unknown", 400],
    ["unsupported", "invalid_request", 400, "Prompt is too long"],
  ] as [string, string, number | null, string?, string?][])("%s: %s, HTTP %s", (kind, error, ...more) => {
    const [api_error_status, result = "", api_error] = more;
    const results = new Results({});
    results.ofRetry(retry(error, 1, 500));
    expect(kindOf(endingOf(results, { error, api_error, api_error_status, result }))).toBe(kind);
  });

  test.each(
    Object.entries({
      interrupted: "aborted_streaming aborted_tools",
      unsupported: "blocking_limit prompt_too_long",
      final: `rapid_refill_breaker image_error model_error malformed_tool_use_exhausted stop_hook_prevented hook_stopped
        tool_deferred max_turns background_requested conversation_ended budget_exhausted five_hour_line_reached
        structured_output_retry_exhausted tool_deferred_unavailable turn_setup_failed`,
    }),
  )("%s: its other terminal reasons", (kind, reasons) => {
    for (const terminal_reason of reasons.split(/\s+/))
      expect(kindOf(endingOf(new Results({}), { terminal_reason })), terminal_reason).toBe(kind);
  });

  test("a success without an error completes a turn only for the reason that says so", () => {
    const kinds = ["completed", "tool_deferred", "hook_stopped", "from_the_future"].map((terminal_reason) =>
      kindOf(endingOf(new Results({}), { terminal_reason, is_error: false, result: "So far" })),
    );
    expect(kinds).toEqual(["completed", "final", "final", "final"]);
  });

  test("a tier's monthly cap says when it lifts", () => {
    const cap =
      "You have reached your API usage limits: your tier's. You will regain access on 2100-01-01 at 00:00 UTC.";
    const ending = endingOf(new Results({}), {
      error: "rate_limit",
      result: `API Error: Request rejected (429) · ${cap}`,
    });
    expect(ending).toMatchObject({ blocked: { kind: "limit", resets_at: RESET.iso } });
  });

  test("a 429 that it didn't retry is a limit, unless it may not retry or says that it is none", () => {
    const kind = (env = {}, result = "API Error: Request rejected (429)") =>
      kindOf(endingOf(new Results(env), { error: "rate_limit", result }));
    expect(kind()).toBe("limit");
    expect(kind({ CLAUDE_CODE_MAX_RETRIES: "0" })).toBe("throttled");
    expect(kind({}, "API Error: Server is temporarily limiting requests (not your usage limit)")).toBe("throttled");
  });

  test("its retries are cut short only for a bad key and a rate limit", () => {
    const kinds = (error: string, delays: number[], more = {}) => {
      const results = new Results({});
      return delays.map((ms, index) => kindOf(results.ofRetry(retry(error, index + 1, ms, more)))).join(" ");
    };
    expect(kinds("server_error", [500, 60_000])).toBe("waits waits");
    expect(kinds("authentication_failed", [500, 1000])).toBe("waits login");
    expect(kinds("rate_limit", [500, 4000, 8000])).toBe("waits waits throttled");
    expect(kinds("rate_limit", [3_600_000])).toBe("limit");
    expect(kinds("rate_limit", [30_000], { usage_limit: { resets_at: RESET.seconds } })).toBe("limit");
    expect(new Results({}).ofRetry(retry("rate_limit", 1, 30_000))).toMatchObject({
      failure: { code: "rate_limited", details: { resets_at: expect.any(String) } },
    });
  });

  test.each([
    ["waits", "API error · retrying in 1s · attempt 2/10"],
    ["login", "401 Invalid key · retrying in 2s · attempt 3/10"],
    ["login", "403 The security token is invalid · retrying in 1s · attempt 3/10"],
    ["login", "Authentication failed · retrying in 3s · attempt 3/10"],
    ["waits", "Rate limited · retrying in 4s · attempt 4/10"],
    ["throttled", "Rate limited · retrying in 8s · attempt 5/10"],
    ["throttled", "429 Token limit reached · retrying in 8s · attempt 5/10"],
    ["waits", "5-hour limit reached · retrying in 1s (4:38am) · attempt 2/10"],
    ["limit", "5-hour limit reached · retrying in 9s (4:38am) · attempt 5/10"],
    ["limit", "Weekly limit reached · retrying in 5h (Jan 4, 2pm) · attempt 1/300"],
    ["waits", "500 Internal server error · retrying in 38s · attempt 9/10"],
  ])("%s: in a pane, %s", (kind, line) => {
    expect(kindOf(endingOfRetries(`✻ ${line}`))).toBe(kind);
    expect(isThrottled(`✻ ${line}`)).toBe(/^(Rate|429)/.test(line));
    expect(endingOfRetries(`● ${line}`)).toBeNull();
  });

  test("a limit lifts when the plan or the extra usage comes back, whichever is first", () => {
    const given = { status: "rejected", rateLimitType: "seven_day", resetsAt: RESET.seconds, overageResetsAt: 5 };
    const limit = rateLimitSchema.parse(given);
    expect([resetOf(limit), resetOf({ ...limit, status: "allowed" })]).toEqual([5000, null]);
    expect(windowsOf(limit)).toEqual([{ name: "seven_day", used_percent: 100, resets_at: RESET.iso }]);
    expect(windowsOf(rateLimitSchema.parse({ status: "rejected" }))).toEqual([]);
  });
});

// The codes are `CodexErrorInfo` of `codex app-server generate-json-schema`, at the tested version.
describe("codex", () => {
  const endingOf = (codexErrorInfo: unknown, message = "") =>
    new ApiErrors("UTC", () => {}).endingOf({ codexErrorInfo, message });

  test.each(
    Object.entries({
      transient: "serverOverloaded internalServerError flexUnavailable policyCapacityUnavailable",
      throttled: "rateLimitExceeded",
      limit: "usageLimitExceeded apiKeySpendLimitExceeded projectSpendLimitExceeded organizationSpendLimitExceeded",
      login: "unauthorized",
      final: `contextWindowExceeded sessionBudgetExceeded modelNotFound cyberPolicy bioPolicy misalignmentPolicyViolation
        tooManyDenials badRequest threadRollbackFailed sandboxError inferenceHookDenied other`,
    }),
  )("%s: by its code", (kind, codes) => {
    for (const code of codes.split(/\s+/)) expect(kindOf(endingOf(code)), code).toBe(kind);
  });

  test.each([
    "httpConnectionFailed",
    "responseStreamConnectionFailed",
    "responseStreamDisconnected",
    "responseTooManyFailedAttempts",
  ])("%s: by its HTTP status", (code) => {
    const kinds = (...statuses: (number | null)[]) =>
      statuses.map((httpStatusCode) => kindOf(endingOf({ [code]: { httpStatusCode } }))).join(" ");
    expect(kinds(null, 408, 502, 529)).toBe("transient transient transient transient");
    expect(kinds(400, 401, 402, 403, 404, 429)).toBe("final login limit final final throttled");
  });

  test.each([
    ["transient", "other", "stream disconnected before completion: idle timeout waiting for SSE"],
    ["transient", "other", "request timed out"],
    ["final", "other", "stream disconnected before completion: Incomplete response returned, reason: content_filter"],
    ["final", "other", "Incomplete response returned, reason: max_output_tokens"],
    ["final", { activeTurnNotSteerable: { turnKind: "review" } }, ""],
    ["login", "other", "Missing environment variable: `KEY`."],
    ["throttled", "rateLimitExceeded", "Please try again in 1.5s."],
    ["limit", "rateLimitExceeded", "Please try again in 1h6m0s."],
  ])("%s: %j, saying %j", (kind, code, message) => {
    expect(kindOf(endingOf(code, message))).toBe(kind);
  });

  test("a rollout's errors mean the same", () => {
    const error = { message: "", codex_error_info: { http_connection_failed: { http_status_code: null } } };
    const record = readTurnRecord({ payload: { type: "task_complete", turn_id: "t", error } });
    expect(record.type === "task_complete" && kindOf(endingOf(record.error.codexErrorInfo))).toBe("transient");
  });

  test("a model's own allowance doesn't replace the account's, and no windows are no news", () => {
    const events: SessionEvent[] = [];
    const errors = new ApiErrors("UTC", (event) => events.push(event));
    errors.noteRateLimits({ limitId: "codex", primary: null, secondary: null });
    errors.noteRateLimits({ limitId: "codex_fast", primary: { usedPercent: 7, resetsAt: RESET.seconds } });
    const windows = [{ name: "codex_fast.primary", used_percent: 7, resets_at: RESET.iso }];
    expect(events).toEqual([{ type: "quota", windows }]);
  });
});

test("keys and endpoints tell one account from another, and a choice of model doesn't", () => {
  const names = ["ANTHROPIC_API_KEY", "ANTHROPIC_BASE_URL", "CLAUDE_CODE_OAUTH_TOKEN", "CLAUDE_CODE_USE_BEDROCK"];
  names.push("CLAUDE_CODE_USE_MANTLE", "CLAUDE_CODE_USE_ANTHROPIC_AWS");
  const others = ["OPENAI_BASE_URL", "CODEX_API_KEY", "GATEWAY_API_KEY"];
  const all = [...names, ...others, "ANTHROPIC_MODEL", "CLAUDE_CODE_MAX_RETRIES", "CODEX_THREAD_ID", "PATH"];
  expect(all.filter((name) => claude.accountVariables.test(name))).toEqual(names);
  expect(all.filter((name) => codex.accountVariables.test(name))).toEqual(others);
});
