import { randomUUID } from "node:crypto";
import { asReply, type Part, type Reply, TOKENS } from "./script.js";
import { type Dialect, sendEvents, sendJson } from "./server.js";

type Content = string | { text?: string; image_url?: string }[];

interface InputItem {
  type: string;
  role?: string;
  content?: Content;
  output?: Content;
}

/** OpenAI's Responses API, as Codex uses it. */
export const responses: Dialect = {
  accepts: (url) => url.endsWith("/responses"),
  wantsTitle: (headers) => String(headers["x-codex-turn-metadata"]).includes('"thread_source":"thread_title"'),

  read(body) {
    const prompts: string[] = [];
    const images: string[] = [];
    let toolResults: string[] = [];
    for (const item of (body as { input: InputItem[] }).input) {
      if (item.output !== undefined) toolResults.push(toolOutput(textOf(item.output)));
      if (item.role !== "user" || ADDED_BY_CODEX.test(textOf(item.content))) continue;
      prompts.push(textOf(item.content));
      if (Array.isArray(item.content)) images.push(...item.content.flatMap((part) => part.image_url ?? []));
      toolResults = [];
    }
    return { prompts, toolResults, images };
  },

  reply(action, response) {
    if (action.type === "error") {
      const [status, error] = ERRORS[action.kind];
      return sendJson(response, status, { error: { message: action.message, ...error } });
    }
    sendEvents(response, responseEvents(asReply(action)));
  },
};

/** When a scripted usage limit lifts. */
export const LIMIT_RESETS_AT = "2100-01-01T00:00:00.000Z";

const ADDED_BY_CODEX = /^(<(environment_context|turn_aborted|subagent_notification)>|# AGENTS\.md instructions)/;

const ERRORS = {
  limit: [429, { type: "usage_limit_reached", resets_at: Date.parse(LIMIT_RESETS_AT) / 1000 }],
  login: [401, { type: "invalid_request_error", code: "invalid_api_key" }],
  other: [400, { type: "invalid_request_error" }],
} as const;

const INCOMPLETE = { max_tokens: "max_output_tokens", refusal: "content_filter" };

function responseEvents({ parts, stop }: Reply) {
  const id = `resp_${randomUUID()}`;
  const usage = {
    input_tokens: TOKENS.input,
    input_tokens_details: { cached_tokens: TOKENS.cached },
    output_tokens: TOKENS.output,
    total_tokens: TOKENS.input + TOKENS.output,
  };
  return [
    { type: "response.created", response: { id } },
    ...parts.map((part) => ({ type: "response.output_item.done", item: outputItem(part) })),
    stop
      ? { type: "response.incomplete", response: { id, usage, incomplete_details: { reason: INCOMPLETE[stop] } } }
      : { type: "response.completed", response: { id, usage } },
  ];
}

function outputItem(action: Part): object {
  switch (action.type) {
    case "text":
      return {
        type: "message",
        id: `msg_${randomUUID()}`,
        role: "assistant",
        phase: action.phase,
        content: [{ type: "output_text", text: action.text }],
      };
    case "shell":
      return functionCall("exec_command", { cmd: action.command, yield_time_ms: 30_000 });
    case "write":
      return customCall("apply_patch", `*** Begin Patch\n*** Add File: ${action.file}\n+${action.text}\n*** End Patch`);
    case "ask":
      return functionCall("request_user_input_async", {
        questions: [{ title: action.question, options: action.options }],
      });
    case "tool":
      return typeof action.input === "string"
        ? customCall(action.name, action.input)
        : functionCall(action.name, action.input);
  }
}

/** A call to a tool that takes plain text, such as a patch or a script for `exec`. */
function customCall(name: string, input: string) {
  return { type: "custom_tool_call", call_id: `call_${randomUUID()}`, name, input };
}

/** `mcp__server__tool` and `namespace.tool` name a tool within a namespace. */
function functionCall(tool: string, input: unknown) {
  const [, namespace, name = tool] = /^(mcp__.+?)__(.+)$/.exec(tool) ?? /^(\w+)\.(\w+)$/.exec(tool) ?? [];
  return { type: "function_call", call_id: `call_${randomUUID()}`, namespace, name, arguments: JSON.stringify(input) };
}

function textOf(content: Content = "") {
  return typeof content === "string" ? content : content.map((part) => part.text ?? "").join("");
}

/** Drops the header that Codex puts above a tool's own output. */
function toolOutput(text: string) {
  return text.replace(/^(Chunk ID|Wall time|Exit code).*?Output:\n?/s, "");
}
