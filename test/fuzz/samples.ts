// What the providers write during a turn, cut down to the fields that orcr reads.

export const ID = "11111111-1111-4111-8111-111111111111";
const timestamp = "2031-01-02T03:04:05.000Z";
const RESETS = 1_925_000_000;

const usage = { input_tokens: 10, cache_read_input_tokens: 5, cache_creation_input_tokens: 1, output_tokens: 2 };
const reply = (content: object) => ({ id: "m", model: "claude-sonnet-4-6", content: [content], usage });
const streamed = (event: object) => ({ type: "stream_event", event });
const system = (subtype: string, fields: object) => ({ type: "system", subtype, timestamp, ...fields });
const quota = { status: "rejected", rateLimitType: "five_hour", utilization: 1, resetsAt: RESETS };
const questions = [{ question: "Which?", options: [{ label: "a" }] }];

const CLAUDE_MESSAGES = [
  { type: "user", message: { content: "Go" }, cwd: "/old", promptSource: "typed" },
  { type: "assistant", message: reply({ type: "tool_use", id: "t", name: "Write", input: { file_path: "a" } }) },
  { type: "user", message: { content: [{ type: "tool_result", tool_use_id: "t", content: "ok", is_error: false }] } },
  { type: "assistant", message: reply({ type: "tool_use", id: "o", name: "StructuredOutput", input: { a: 1 } }) },
  { type: "assistant", message: reply({ type: "text", text: "Done" }) },
].map((record) => ({ ...record, timestamp }));

export const CLAUDE_STREAM = {
  start: [system("init", { session_id: ID, model: "m", capabilities: ["msg_lifecycle_v1"] })],
  work: [
    streamed({ type: "message_start", message: reply({}) }),
    streamed({ type: "content_block_delta", delta: { text: "Do", partial_json: "{}" } }),
    streamed({ type: "content_block_stop" }),
    streamed({ type: "message_delta", delta: { stop_reason: "end_turn" }, usage }),
    ...CLAUDE_MESSAGES,
    { type: "assistant", message: reply({ type: "tool_use", id: "d", name: "Bash", input: { a: "<deep>" } }) },
    { type: "rate_limit_event", rate_limit_info: quota },
    system("api_retry", { attempt: 1, retry_delay_ms: 5, error: "rate_limit", usage_limit: { resets_at: RESETS } }),
    system("model_fallback", { original_model: "m", fallback_model: "n" }),
    system("permission_denied", { tool_use_id: "t" }),
    {
      type: "control_request",
      request_id: "r",
      request: { subtype: "can_use_tool", tool_name: "AskUserQuestion", input: { questions } },
    },
  ],
  ends: [false, true].map((is_error) => ({
    ...{ type: "result", subtype: "success", is_error, result: "Done", terminal_reason: "completed" },
    ...{ api_error_status: 429, permission_denials: [{ tool_use_id: "t" }] },
    model_usage_since_last_result: {
      m: { inputTokens: 1, cacheCreationInputTokens: 0, cacheReadInputTokens: 0, outputTokens: 1, costUSD: 0.1 },
    },
  })),
};

export const CLAUDE_TRANSCRIPT = [
  ...CLAUDE_MESSAGES,
  { type: "attachment", timestamp, attachment: { type: "queued_command", prompt: "More" } },
  { type: "attachment", timestamp, attachment: { type: "model_call", sent: { model: "m" }, came: { usage } } },
  { ...CLAUDE_MESSAGES.at(-1), error: "rate_limit", apiErrorStatus: 429, quotaLimits: quota },
  { type: "worktree-state", worktreeSession: { worktreePath: "/old" } },
  system("turn_duration", {}),
];

export const CLAUDE_HOOKS = [
  { hook_event_name: "PermissionRequest", tool_name: "AskUserQuestion", tool_input: { questions } },
  { hook_event_name: "Stop", last_assistant_message: "Done", background_tasks: [{ type: "shell", command: "a" }] },
  { hook_event_name: "StopFailure", error: "rate_limit", last_assistant_message: "Limit reached" },
];

const notified = (method: string, params: object) => ({ method, params: { threadId: ID, ...params } });
const items = (item: object) => ["started", "completed"].map((when) => notified(`item/${when}`, { item }));
const tokens = { inputTokens: 10, cachedInputTokens: 5, outputTokens: 2 };
const failed = { message: "Try again at Jan 1st, 2100 12:00 AM.", codexErrorInfo: "usageLimitExceeded" };
const call = { id: "c", status: "completed" };

export const CODEX_STREAM = {
  results: [{ userAgent: "codex" }, { config: {} }, { thread: { id: ID, path: null }, model: "gpt-5" }, {}],
  start: [
    notified("turn/started", { turn: { id: "t", status: "inProgress" } }),
    ...items({ type: "userMessage", clientId: "prompt" }),
    ...items({ type: "agentMessage", text: "Done", phase: "final_answer" }),
  ],
  work: [
    ...items({ type: "commandExecution", ...call, command: "ls", aggregatedOutput: "a" }),
    ...items({ type: "fileChange", ...call, changes: [{ path: "a", kind: { type: "add" }, diff: "b" }] }),
    ...items({ type: "mcpToolCall", ...call, server: "s", tool: "t", arguments: { a: "<deep>" } }),
    notified("item/agentMessage/delta", { itemId: "m", delta: "Do" }),
    notified("thread/tokenUsage/updated", { turnId: "t", tokenUsage: { total: tokens, last: tokens } }),
    notified("account/rateLimits/updated", { rateLimits: { primary: { usedPercent: 100, resetsAt: RESETS } } }),
    notified("error", { error: { message: "Retry", codexErrorInfo: { a: { httpStatusCode: 500 } } }, willRetry: true }),
    { id: 1, ...notified("item/commandExecution/requestApproval", { itemId: "c", command: "ls" }) },
    { id: 2, ...notified("item/tool/requestUserInput", { questions: [{ id: "q", question: "Which?" }] }) },
  ],
  ends: [
    notified("turn/completed", { turn: { id: "t", status: "completed" } }),
    notified("turn/completed", { turn: { id: "t", status: "failed", error: failed } }),
  ],
};

const counts = { input_tokens: 10, cached_input_tokens: 5, output_tokens: 2 };
const completed = (item: object) => ({ type: "item_completed", turn_id: "t", item });

export const CODEX_ROLLOUT = [
  { type: "session_meta", id: ID, cwd: "/old", timestamp },
  { type: "task_started", turn_id: "t" },
  { type: "message", role: "user", content: [{ text: "Go" }] },
  completed({ type: "UserMessage" }),
  { type: "function_call", call_id: "c", name: "exec_command", arguments: '{"cmd":"ls"}' },
  { type: "function_call_output", call_id: "c", output: "Chunk ID: 1\n\nProcess exited with code 1" },
  completed({ type: "FileChange", ...call, changes: { a: { move_path: "b" } } }),
  completed({ type: "AgentMessage", content: [{ text: "Done" }] }),
  { type: "token_usage_record", model: "gpt-5", usage: counts, thread_token_usage: counts },
  { type: "token_count", rate_limits: { primary: { used_percent: 100, resets_at: RESETS } } },
  { type: "task_complete", turn_id: "t", error: { message: failed.message, codex_error_info: "usage_limit_exceeded" } },
].map(({ type, ...payload }, ordinal) => ({ type, timestamp, ordinal, payload }));

const updated = (sessionUpdate: string, update: object) => ({
  ...{ jsonrpc: "2.0", method: "session/update" },
  params: { sessionId: ID, update: { sessionUpdate, ...update } },
});
const text = { type: "text", text: "Done" };
const toolCall = { toolCallId: "c", title: "Write", kind: "edit", rawInput: { a: 1 }, locations: [{ path: "a" }] };

export const ACP_STREAM = {
  results: [
    { protocolVersion: 1, agentCapabilities: { loadSession: true }, agentInfo: { name: "a", version: "1.0.0" } },
    { sessionId: ID, models: { currentModelId: "m", availableModels: [{ modelId: "m", name: "m" }] } },
    { stopReason: "end_turn", usage: tokens },
  ],
  start: [updated("agent_thought_chunk", { content: text })],
  work: [
    updated("tool_call", { ...toolCall, status: "in_progress" }),
    updated("tool_call_update", { toolCallId: "c", status: "completed", rawOutput: { a: 1 } }),
    updated("tool_call_update", { toolCallId: "c", status: "failed", content: [{ type: "content", content: text }] }),
    updated("tool_call", { ...toolCall, toolCallId: "d", status: "completed", rawOutput: { a: "<deep>" } }),
    updated("usage_update", { used: 1, size: 2, cost: { amount: 1, currency: "USD" } }),
    {
      ...{ jsonrpc: "2.0", id: "r", method: "session/request_permission" },
      params: { sessionId: ID, toolCall, options: [{ optionId: "y", name: "Yes", kind: "allow_once" }] },
    },
  ],
  ends: [updated("agent_message_chunk", { content: text })],
};

const RULE = "\u2500".repeat(40);

export const SCREENS = [
  `\u25cf Done\n\u2722 429 Slow down \u00b7 retrying in 5s \u00b7 attempt 5/10\n${RULE}\n\u276f draft\n${RULE}\n`,
  `\u2022 Reconnecting... 3/5 (2s)\n  \u2514 Unexpected status 401\n${RULE}\n\u203a draft\n${RULE}\n  ${ID}\n`,
  " Trust this folder?\n\n \u276f 1. Yes\n      It runs code\n   2. No\n\n Enter to confirm\n",
];
