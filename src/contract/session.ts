import type { Blocked, ToolUse } from "./blocked.js";
import type { Failure } from "./errors.js";
import type { Usage } from "./usage.js";

// What passes between orcr and a provider's session, in words that are the same for every provider.

export interface Message {
  id: string;
  text: string;
  /** Lets the provider read its own slash commands. Otherwise the text must reach the model as text. */
  raw: boolean;
}

export type Answer =
  | { kind: "question"; answers: Record<string, string[]> } // by question id: option labels or free text
  | { kind: "permission"; allow: boolean; reason: string | null };

export type SessionEvent =
  /** A `paced` session can take the prompt now. */
  | { type: "ready" }
  /** Which native session this is, on the provider's word. It precedes `delivered`. */
  | { type: "session"; id: string; model: string | null }
  /** Another model answers from here on, on the provider's word. Null if it doesn't say which. */
  | { type: "model"; model: string | null }
  /** The provider acknowledged the message. */
  | { type: "delivered"; messageId: string }
  /** The message certainly didn't reach the model, so it is safe to send again. */
  | { type: "undelivered"; messageId: string }
  | { type: "activity"; activity: "thinking" | "writing" }
  /** A sign of life with nothing to tell, such as a piece of a long reply. A retry or a clock's tick is none. */
  | { type: "alive" }
  | { type: "message"; text: string }
  /** The turn can't stall until the call has its result, unless it runs a `subagent`, whose model can. */
  | { type: "tool_call"; id: string; name: string; input: unknown; subagent?: boolean }
  /** Whether a tool is at work, a subagent's included. Once a provider has said so, its calls no longer tell that. */
  | { type: "busy"; busy: boolean }
  | { type: "tool_result"; id: string; isError: boolean; output: string }
  /** An edit that took effect. The path is absolute. */
  | { type: "file_changed"; path: string }
  /** `outOfBounds` if it was the agent's `Bounds` that stopped the call. That fails no turn, under a profile either. */
  | ({ type: "denied"; outOfBounds?: boolean } & ToolUse)
  /** Running totals since this session was opened, after each model request if possible. */
  | { type: "usage"; usage: Usage; requests: number }
  /** Which model request of this session the next tool call comes from, where `usage` tells that only later. */
  | { type: "request"; number: number }
  /** Something that the provider said and may recover from, such as a retry. */
  | { type: "notice"; message: string }
  /**
   * The model has answered, and only these background commands keep the turn open. With none, it is at work again.
   * `fresh` says that one of them has not been awaited before.
   */
  | { type: "awaiting"; commands: string[]; text: string; fresh: boolean }
  /** Whatever the provider needs to know at its next launch. It comes back as `Launch.memo`. */
  | { type: "memo"; memo: unknown }
  /** The provider is holding the turn until `answer`. One at a time: the next is emitted after that. */
  | { type: "blocked"; blocked: Blocked }
  /** The provider stopped holding it with no `answer`: it withdrew the request, or a person replied. */
  | { type: "unblocked" }
  | { type: "ended"; ending: Ending };

export type Ending =
  /** Only on the provider's own word, and with none of its background work open. */
  | { status: "completed"; text: string }
  /** The provider's turn is over but the work is not: it asked a question, or met a limit or a bad login. */
  | { status: "blocked"; blocked: Blocked; text: string | null }
  /** `silent` if the provider never said so: it had no turn yet, died, or didn't react in time. */
  | { status: "interrupted"; silent?: true }
  /** `reported` says whether the provider itself called the turn failed, rather than dying or talking nonsense. */
  | { status: "failed"; failure: Failure; reported: boolean };
