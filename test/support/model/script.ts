import { readDuration } from "../../../src/contract/duration.js";
import { parseScript, splitWord } from "../../../src/providers/mock/agent/script.js";

/** A model request, as a dialect reduces it. */
export interface Conversation {
  /** What the user typed, oldest first, without the text that the CLI adds of its own. */
  prompts: string[];
  /** The outputs of the tool calls made since the newest prompt. */
  toolResults: string[];
  /** The pictures that the user has sent, as data URLs. */
  images?: string[];
}

/** One piece of a reply. Only Codex's messages have a phase. */
export type Part =
  | { type: "text"; text: string; phase?: "commentary" | "partial_answer" | "final_answer" }
  | { type: "shell"; command: string }
  | { type: "write"; file: string; text: string }
  | { type: "ask"; question: string; options: string[] }
  | { type: "tool"; name: string; input: unknown };

/** A reply of any number of parts. Each dialect has its own words for why it stopped short. */
export interface Reply {
  type: "reply";
  parts: Part[];
  stop?: "max_tokens" | "refusal";
}

export interface ApiError {
  type: "error";
  kind: "limit" | "login" | "other";
  message: string;
}

export type Action = Part | Reply | ApiError;

/** Such as `reply(["first"], "max_tokens")`. */
export function reply(parts: (Part | string)[], stop?: Reply["stop"]): Reply {
  return {
    type: "reply",
    parts: parts.map((part) => (typeof part === "string" ? { type: "text", text: part } : part)),
    stop,
  };
}

export const asReply = (action: Part | Reply) => (action.type === "reply" ? action : reply([action]));

/** What every scripted reply claims to have used. The input includes the cached tokens. */
export const TOKENS = { input: 100, cached: 40, output: 10 };

/**
 * The scripted model obeys the mock provider's directives, so one prompt means the same on every provider. It adds
 * `@tool NAME JSON`, which calls any tool. It keeps no state: the number of tool results says how far the script has
 * got. Told to make a call again, it starts the script before over.
 */
export function nextAction({ prompts, toolResults }: Conversation): { delayMs: number; action: Action } {
  const results = [...toolResults];
  const said: string[] = [];
  let delayMs = 0;
  const script = prompts.findLast((prompt) => !prompt.includes("Make exactly that call again")) ?? "";
  for (const { directive, argument } of parseScript(script.trim())) {
    const call = toolCall(directive, argument);
    if (call) {
      const result = results.shift();
      if (result === undefined) return { delayMs, action: call };
      if (call.type !== "write") said.push(result.trim());
      delayMs = 0;
    } else if (directive === "sleep") delayMs += Number(readDuration(argument));
    else if (directive === "say") said.push(argument);
    else if (directive === "recall") said.push(...prompts.slice(0, -1));
    else if (directive !== "cost") {
      const kind = directive === "block" ? (argument as "limit" | "login") : "other";
      return { delayMs, action: { type: "error", kind, message: argument } };
    }
  }
  return { delayMs, action: { type: "text", text: said.join("\n") || "done" } };
}

/** A prompt to an ACP agent without what orcr has put before it. Empty if it is all orcr's. */
export function withoutNote(text: string) {
  return text.replace(/^<orcr_note>.*?<\/orcr_note>\n?/s, "").replace(/^\u200b/, "");
}

function toolCall(directive: string, argument: string): Part | null {
  const [word, rest] = splitWord(argument);
  if (directive === "sh") return { type: "shell", command: argument };
  if (directive === "write") return { type: "write", file: word, text: rest };
  if (directive === "ask") {
    const [question, ...options] = argument.split("|").map((part) => part.trim());
    return { type: "ask", question, options: options.length > 0 ? options : ["Yes", "No"] };
  }
  if (directive !== "say" || word !== "@tool") return null;
  const [name, input] = splitWord(rest);
  return { type: "tool", name, input: JSON.parse(input || "{}") };
}
