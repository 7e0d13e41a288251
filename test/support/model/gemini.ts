import { asReply, type Part, TOKENS, withoutNote } from "./script.js";
import { type Dialect, sendEvents, sendJson } from "./server.js";

interface Body {
  contents: { role: string; parts: RequestPart[] }[];
}

interface RequestPart {
  text?: string;
  inlineData?: { mimeType: string; data: string };
  functionResponse?: { response: Record<string, string> };
}

const ERRORS = {
  limit: {
    code: 429,
    status: "RESOURCE_EXHAUSTED",
    message: "You exceeded your current quota.",
    details: [
      {
        "@type": "type.googleapis.com/google.rpc.QuotaFailure",
        violations: [{ quotaId: "GenerateRequestsPerDayPerProjectPerModel" }],
      },
    ],
  },
  login: { code: 400, status: "INVALID_ARGUMENT", message: "API key not valid. Please pass a valid API key." },
  other: { code: 400, status: "INVALID_ARGUMENT" },
};

/** Google's streamGenerateContent. */
export const geminiDialect: Dialect = {
  accepts: (url) => url.includes(":streamGenerateContent"),

  read(body) {
    const prompts: string[] = [];
    let toolResults: string[] = [];
    const parts = (body as Body).contents.flatMap((content) => (content.role === "user" ? content.parts : []));
    for (const { text, functionResponse } of parts) {
      if (functionResponse) toolResults.push(toolOutput(functionResponse.response));
      else if (text && withoutNote(text) && !text.startsWith("<session_context>")) {
        prompts.push(withoutNote(text));
        toolResults = [];
      }
    }
    const images = parts.flatMap(({ inlineData: image }) =>
      image ? `data:${image.mimeType};base64,${image.data}` : [],
    );
    return { prompts, toolResults, images };
  },

  reply(action, response) {
    if (action.type === "error") {
      const error = { message: action.message, ...ERRORS[action.kind] };
      return sendJson(response, error.code, { error });
    }
    const usageMetadata = {
      promptTokenCount: TOKENS.input,
      cachedContentTokenCount: TOKENS.cached,
      candidatesTokenCount: TOKENS.output,
      totalTokenCount: TOKENS.input + TOKENS.output,
    };
    const { parts, stop } = asReply(action);
    const content = { role: "model", parts: parts.map(partOf) };
    sendEvents(response, [
      { candidates: [{ content, finishReason: stop ? FINISH_REASONS[stop] : "STOP" }], usageMetadata },
    ]);
  },
};

const FINISH_REASONS = { max_tokens: "MAX_TOKENS", refusal: "SAFETY" };

function partOf(action: Part) {
  const call = (name: string, args: unknown) => ({ functionCall: { name, args } });
  switch (action.type) {
    case "text":
      return { text: action.text };
    case "shell":
      return call("run_shell_command", { command: action.command });
    case "write":
      return call("write_file", { file_path: action.file, content: action.text });
    case "ask":
      return call("ask_user", { questions: [{ question: action.question }] });
    case "tool":
      return call(action.name, action.input);
  }
}

/** The CLI wraps a command's output in a report. */
function toolOutput({ output, error }: Record<string, string>) {
  const report = (output ?? error ?? "").replace(/^<untrusted_context>\n|\n<\/untrusted_context>$/g, "");
  return /^Output: (.*?)(\n(Exit Code|Signal|Background PIDs|Process Group PGID): .*)?$/s.exec(report)?.[1] ?? report;
}
