import { randomUUID } from "node:crypto";
import { asReply, type Part, TOKENS, withoutNote } from "./script.js";
import { type Dialect, sendEvents, sendJson } from "./server.js";

interface Body {
  messages: { role: string; content: string | { text?: string; image_url?: { url: string } }[] | null }[];
  tools?: { function: { name: string; parameters?: { properties?: object } } }[];
}

/** What Copilot, opencode and Qwen Code add to a prompt. */
const ADDITIONS =
  /^<current_datetime>.*?<\/current_datetime>\n\n|^(<system-update>|Image file at path ).*|\s*<(system[-_]reminder)>.*?<\/\2>\s*/gs;

/** OpenAI's chat completions, with the tools of Copilot, opencode and Qwen Code. */
export const chatDialect: Dialect = {
  accepts: (url) => url.endsWith("/chat/completions"),

  read(body) {
    const prompts: string[] = [];
    const images: string[] = [];
    let toolResults: string[] = [];
    for (const { role, content } of (body as Body).messages) {
      const parts = typeof content === "string" ? [{ text: content }] : (content ?? []);
      if (role === "tool") toolResults.push(toolOutput(parts.map((part) => part.text ?? "").join("")));
      // Qwen Code sends a prompt that got no reply in one message with the next.
      for (const { text = "", image_url } of role === "user" ? parts : []) {
        if (image_url) images.push(image_url.url);
        // In a resumed session it has joined orcr's note to the prompt with a space.
        const prompt = withoutNote(text.replace(ADDITIONS, "").replace("</orcr_note> ", "</orcr_note>"));
        if (!prompt) continue;
        prompts.push(prompt);
        toolResults = [];
      }
    }
    return { prompts, toolResults, images };
  },

  reply(action, response, body) {
    if (action.type === "error") {
      const { status, ...error } = ERRORS[action.kind];
      return sendJson(response, status, { error: { message: action.message, ...error } }, { "retry-after-ms": "1" });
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

const ERRORS = {
  limit: {
    status: 429,
    type: "insufficient_quota",
    code: "insufficient_quota",
    message: "You exceeded your current quota, please check your plan and billing details.",
  },
  login: { status: 401, message: "Incorrect API key provided." },
  other: { status: 400 },
};

const FINISH_REASONS = { max_tokens: "length", refusal: "content_filter" };

function deltaOf(action: Part, { tools = [], messages }: Body) {
  const offered = (...names: string[]) =>
    tools.find((tool) => names.includes(tool.function.name))?.function ?? { name: names[0] };
  // Qwen Code takes only an absolute path, and tells the model its cwd.
  const cwd = /currently working in the directory: (.*?)\\n/.exec(JSON.stringify(messages.slice(0, 2)))?.[1];
  const absolute = (key: string, value: unknown) =>
    cwd && key === "file_path" && !String(value).startsWith("/") ? `${cwd}/${value}` : value;
  const call = (name: string, input: unknown) => ({
    tool_calls: [
      { index: 0, id: randomUUID(), type: "function", function: { name, arguments: JSON.stringify(input, absolute) } },
    ],
  });
  switch (action.type) {
    case "text":
      return { content: action.text };
    case "shell": {
      const { name } = offered("bash", "shell", "run_shell_command");
      return call(name, { command: action.command, description: "Run the script's command" });
    }
    case "write": {
      const { name, parameters } = offered("write", "create", "write_file");
      const field = (...names: string[]) => names.find((one) => one in (parameters?.properties ?? {})) ?? names[0];
      return call(name, {
        [field("filePath", "path", "file_path")]: action.file,
        [field("content", "file_text")]: action.text,
      });
    }
    case "ask":
      return call("question", { questions: [{ question: action.question }] });
    case "tool":
      return call(action.name, action.input);
  }
}

/** Copilot and Qwen Code wrap a command's output in a report. */
function toolOutput(report: string) {
  const [, output] = /^Command: .*?\nOutput: (.*)\nError: .*\nExit Code: /s.exec(report) ?? [];
  return output ?? report.replace(/\n<shellId: [^>]*>$/, "");
}
