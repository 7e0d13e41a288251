import { randomUUID } from "node:crypto";
import { asReply, type Part, TOKENS, withoutNote } from "./script.js";
import { type Dialect, sendEvents, sendJson } from "./server.js";

interface Body {
  messages: { role: string; content: string | { text?: string }[] | null }[];
  tools?: { function: { name: string } }[];
}

/** OpenAI's chat completions, with opencode's tools. */
export const chatDialect: Dialect = {
  accepts: (url) => url.endsWith("/chat/completions"),

  read(body) {
    const prompts: string[] = [];
    let toolResults: string[] = [];
    for (const { role, content } of (body as Body).messages) {
      const text = typeof content === "string" ? content : (content ?? []).map((part) => part.text ?? "").join("");
      if (role === "tool") toolResults.push(text);
      if (role === "user" && withoutNote(text) && !text.startsWith("<system-update>")) {
        prompts.push(withoutNote(text));
        toolResults = [];
      }
    }
    return { prompts, toolResults };
  },

  reply(action, response, body) {
    if (action.type === "error") {
      const [status, message] = (
        {
          limit: [429, "Rate limit reached for requests."],
          login: [401, "Incorrect API key provided."],
          other: [400, action.message],
        } as const
      )[action.kind];
      return sendJson(response, status, { error: { message } }, { "retry-after-ms": "1" });
    }
    const usage = {
      prompt_tokens: TOKENS.input,
      prompt_tokens_details: { cached_tokens: TOKENS.cached },
      completion_tokens: TOKENS.output,
    };
    const { parts, stop } = asReply(action);
    const usual = parts.every((part) => part.type === "text") ? "stop" : "tool_calls";
    sendEvents(response, [
      ...parts.map((part) => ({
        choices: [{ index: 0, delta: { role: "assistant", ...deltaOf(part, body as Body) } }],
      })),
      { choices: [{ index: 0, delta: {}, finish_reason: stop ? FINISH_REASONS[stop] : usual }], usage },
    ]);
  },
};

const FINISH_REASONS = { max_tokens: "length", refusal: "content_filter" };

function deltaOf(action: Part, { tools = [] }: Body) {
  const isVersion2 = tools.some((tool) => tool.function.name === "shell");
  const call = (name: string, input: unknown) => ({
    tool_calls: [
      { index: 0, id: randomUUID(), type: "function", function: { name, arguments: JSON.stringify(input) } },
    ],
  });
  switch (action.type) {
    case "text":
      return { content: action.text };
    case "shell":
      return call(isVersion2 ? "shell" : "bash", { command: action.command, description: "Run the script's command" });
    case "write":
      return call("write", { [isVersion2 ? "path" : "filePath"]: action.file, content: action.text });
    case "ask":
      return call("question", { questions: [{ question: action.question }] });
    case "tool":
      return call(action.name, action.input);
  }
}
