import { randomUUID } from "node:crypto";
import type { ServerResponse } from "node:http";
import { parseJson } from "../../../src/os/json/json.js";
import { OUTPUT_TOOL } from "../../../src/providers/claude/protocol/content.js";
import { asWritten } from "../../../src/providers/claude/tui/pasting.js";
import { type Action, asReply, type Conversation, type Part, TOKENS } from "./script.js";
import { type Dialect, sendEvents, sendJson } from "./server.js";

interface Block {
  type: string;
  name?: string;
  text?: string;
  content?: string | Block[];
  source?: { media_type: string; data: string };
}
export interface MessagesBody {
  model: string;
  stream?: boolean;
  tools?: { name: string }[];
  messages: { role: string; content: string | Block[] }[];
}
type Reply = { type: "text"; text: string } | { type: "tool_use"; id: string; name: string; input: unknown };

/** Anthropic's Messages API, as Claude Code uses it. */
export const anthropic: Dialect = {
  accepts: (url) => /^\/v1\/messages(\?|$)/.test(url),
  read(body) {
    const conversation: Conversation = { prompts: [], toolResults: [], images: [] };
    for (const { role, content } of (body as MessagesBody).messages) {
      for (const block of role === "assistant" ? [] : blocksOf(content)) {
        if (block.type === "tool_result") conversation.toolResults.push(textOf(block.content).replace(REMINDER, ""));
        if (block.source) conversation.images.push(`data:${block.source.media_type};base64,${block.source.data}`);
        for (const prompt of promptsIn(role, block.text ?? "")) {
          conversation.prompts.push(prompt);
          conversation.toolResults = [];
        }
      }
    }
    return conversation;
  },
  reply(action, response, body) {
    const request = body as MessagesBody;
    if (action.type !== "error") {
      const { parts, stop } = asReply(action);
      return sendReply(
        response,
        request,
        parts.map((part) => asOutput(part, request) ?? replyTo(part)),
        stop,
      );
    }
    const { status, type } = ERRORS[action.kind];
    const headers = action.kind === "limit" ? limitHeaders() : {};
    sendJson(response, status, { type: "error", error: { type, message: action.message } }, headers);
  },
};

const ADDED_BY_CLI = /^(<system-reminder>|\[Request interrupted by user|\[structured-output-enforce\]|\[Image: )/;
const REMINDER = /<system-reminder>.*?<\/system-reminder>/gs;
const JOINED = /The user sent a new message while you were working:\n(.*?)\n\nThis is how Claude Code surfaces/gs;

function promptsIn(role: string, text: string) {
  const joined = [...text.matchAll(JOINED)].map(([, prompt]) => prompt);
  const isPrompt = role === "user" && text !== "" && joined.length === 0 && !ADDED_BY_CLI.test(text);
  return (isPrompt ? [text] : joined).map(asWritten);
}

/** Claude reads the `unified` headers only on a subscription. */
const limitHeaders = () => ({
  "retry-after": "3600",
  "anthropic-ratelimit-unified-status": "rejected",
  "anthropic-ratelimit-unified-reset": Math.round(Date.now() / 1000) + 3600,
  "anthropic-ratelimit-unified-representative-claim": "five_hour",
});

const ERRORS = {
  limit: { status: 429, type: "rate_limit_error" },
  login: { status: 401, type: "authentication_error" },
  other: { status: 400, type: "invalid_request_error" },
};

const blocksOf = (content: string | Block[] = []): Block[] =>
  typeof content === "string" ? [{ type: "text", text: content }] : content;

const textOf = (content?: string | Block[]) =>
  blocksOf(content)
    .map((block) => block.text ?? "")
    .join("\n");

/** Like a real model, gives a JSON answer through the output tool. It tries that once for each prompt. */
function asOutput(action: Action, { tools, messages }: MessagesBody) {
  const output = action.type === "text" ? parseJson(action.text) : undefined;
  if (typeof output !== "object" || !tools?.some(({ name }) => name === OUTPUT_TOOL)) return null;
  let tried = false;
  for (const { role, content } of messages) {
    for (const { name, text = "" } of blocksOf(content)) {
      if (name === OUTPUT_TOOL) tried = true;
      else if (role !== "assistant" && promptsIn(role, text).length > 0) tried = false;
    }
  }
  return tried ? null : { ...toolUse(OUTPUT_TOOL, output), written: action.text };
}

function replyTo(action: Part): Reply {
  switch (action.type) {
    case "text":
      return { type: "text", text: action.text };
    case "shell":
      return toolUse("Bash", { command: action.command });
    case "write":
      return toolUse("Write", { file_path: action.file, content: action.text });
    case "tool":
      return toolUse(action.name, action.input);
    case "ask": {
      const options = action.options.map((label) => ({ label, description: label }));
      const question = { question: action.question, header: "Question", multiSelect: false, options };
      return toolUse("AskUserQuestion", { questions: [question] });
    }
  }
}

export function toolUse(name: string, input: unknown): Reply {
  return { type: "tool_use", id: `toolu_${randomUUID().replaceAll("-", "")}`, name, input };
}

/** Answers a request with one message of any number of blocks. */
export function sendReply(response: ServerResponse, { model, stream }: MessagesBody, content: Reply[], stop?: string) {
  const stop_reason = stop ?? (content.some((block) => block.type === "tool_use") ? "tool_use" : "end_turn");
  const usage = {
    input_tokens: TOKENS.input - TOKENS.cached,
    cache_read_input_tokens: TOKENS.cached,
    cache_creation_input_tokens: 0,
    output_tokens: TOKENS.output,
  };
  const message = { id: `msg_${randomUUID()}`, type: "message", role: "assistant", model, stop_sequence: null };
  if (!stream) return sendJson(response, 200, { ...message, content, stop_reason, usage });
  sendEvents(response, [
    {
      type: "message_start",
      message: { ...message, content: [], stop_reason: null, usage: { ...usage, output_tokens: 1 } },
    },
    ...content.flatMap(blockEvents),
    { type: "message_delta", delta: { stop_reason, stop_sequence: null }, usage: { output_tokens: TOKENS.output } },
    { type: "message_stop" },
  ]);
}

/** `written` is a tool's input as text, which keeps the digits of a long number. */
/** Streams one block a piece at a time, and leaves the reply unfinished unless it is given a `stop`. */
export async function trickle(
  response: ServerResponse,
  { model }: MessagesBody,
  type: "text" | "thinking",
  pieces: AsyncIterable<string> | string[],
  stop?: object,
) {
  const send = (event: { type: string; [field: string]: unknown }) =>
    response.write(`event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`);
  response.writeHead(200, { "content-type": "text/event-stream" });
  const usage = { input_tokens: 1, output_tokens: 1 };
  send({ type: "message_start", message: { id: `msg_${randomUUID()}`, role: "assistant", model, content: [], usage } });
  send({ type: "content_block_start", index: 0, content_block: { type, [type]: "" } });
  for await (const piece of pieces) {
    send({ type: "content_block_delta", index: 0, delta: { type: `${type}_delta`, [type]: piece } });
  }
  send({ type: "content_block_stop", index: 0 });
  if (!stop) return;
  send({ type: "message_delta", delta: stop, usage });
  send({ type: "message_stop" });
  response.end();
}

function blockEvents({ written, ...block }: Reply & { written?: string }, index: number) {
  const [empty, delta] =
    block.type === "text"
      ? [{ text: "" }, { type: "text_delta", text: block.text }]
      : [{ input: {} }, { type: "input_json_delta", partial_json: written ?? JSON.stringify(block.input) }];
  return [
    { type: "content_block_start", index, content_block: { ...block, ...empty } },
    { type: "content_block_delta", index, delta },
    { type: "content_block_stop", index },
  ];
}
