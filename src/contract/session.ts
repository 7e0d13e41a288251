import { z } from "zod/v3";
import { lazyObject, timeSchema } from "./envelope.js";
import type { Failure } from "./errors.js";
import type { ModelUsage, ReportedUsage } from "./usage.js";

// The messages between orcr and a provider's session, which are the same for every provider.

const questionSchema = lazyObject(() => ({
  id: z.string(),
  text: z.string(),
  options: z.array(z.object({ label: z.string(), description: z.string().nullable() })),
  multiple: z.boolean().describe("Whether several options may be chosen."),
}));
export type Question = z.infer<typeof questionSchema>;

export const toolUseSchema = lazyObject(() => ({ tool: z.string(), input: z.unknown() }));
export type ToolUse = z.infer<typeof toolUseSchema>;

export const blockedSchema = lazyObject(() => ({
  kind: z.enum(["question", "permission", "limit", "login", "unknown"]),
  message: z.string(),
  questions: z.array(questionSchema),
  tool: z.string().nullable().describe("For a permission: the tool that needs approval."),
  input: z.unknown().describe("For a permission: that tool's input. Otherwise null."),
  resets_at: timeSchema.nullable().describe("For a limit: when it lifts, if known."),
}));
export type Blocked = z.infer<typeof blockedSchema>;

export function blockedOn(kind: Blocked["kind"], message: string, more: Partial<Blocked> = {}): Blocked {
  return { kind, message, questions: [], tool: null, input: null, resets_at: null, ...more };
}

export function blockedOnQuestions(questions: Question[]): Blocked {
  return blockedOn("question", questions.map((question) => question.text).join("\n"), { questions });
}

export interface Message {
  id: string;
  text: string;
  /** Lets the provider read its own slash commands. Otherwise the text must reach the model as text. */
  raw: boolean;
  /** Empty unless the provider claims `image`. */
  images: Image[];
}

export interface Image {
  mediaType: "image/png" | "image/jpeg" | "image/gif" | "image/webp";
  base64: string;
}

export const quotaWindowSchema = lazyObject(() => ({
  name: z.string().describe("The provider's own name for it."),
  used_percent: z.number().nullable(),
  resets_at: timeSchema.nullable(),
}));
export type QuotaWindow = z.infer<typeof quotaWindowSchema>;

export type Answer =
  | { kind: "question"; answers: Record<string, string[]> } // by question id: option labels or free text
  | { kind: "permission"; allow: boolean; reason: string | null };

/**
 * A piece of the main agent's next `message`, as the model writes it. It is never recorded. `first` begins a message,
 * and gives up any that had no `message` event, as on a retry.
 */
export interface Delta {
  type: "delta";
  text: string;
  first: boolean;
}

export type SessionEvent =
  /** A `paced` session can take the prompt now. */
  | { type: "ready" }
  /** The provider's own id for this session, as it reported it. It precedes `delivered`. */
  | { type: "session"; id: string; model: string | null }
  /** The provider reported that another model answers from here on. Null if it didn't say which. */
  | { type: "model"; model: string | null }
  /** The provider acknowledged the message. */
  | { type: "delivered"; messageId: string }
  /** The message certainly didn't reach the model, so it is safe to send again. */
  | { type: "undelivered"; messageId: string }
  | { type: "activity"; activity: "thinking" | "writing" }
  /** Progress with nothing to record, such as a piece of a long reply. A retry or a heartbeat doesn't count. */
  | { type: "alive" }
  | Delta
  | { type: "message"; text: string }
  /** The stall timeout is off until the call has its result. */
  | { type: "tool_call"; id: string; name: string; input: unknown }
  /** Whether any tool is running, in a subagent too. Once sent, it replaces the counting of open tool calls. */
  | { type: "busy"; busy: boolean }
  | { type: "tool_result"; id: string; isError: boolean; output: string }
  /** An edit that took effect. The path is absolute. */
  | { type: "file_changed"; path: string }
  /** `outOfBounds` if the agent's `Bounds` stopped the call. Such a denial never fails the turn, even under a profile. */
  | ({ type: "denied"; outOfBounds?: boolean } & ToolUse)
  /** Running totals since this session was opened, after each model request if possible, and by model if known. */
  | { type: "usage"; usage: ReportedUsage | ModelUsage[]; requests: number }
  /** The number of the model request that the next tool call comes from, for a provider whose `usage` comes late. */
  | { type: "request"; number: number }
  /** How much of its account's allowance is used. A window that is left out stays as it was last reported. */
  | { type: "quota"; windows: QuotaWindow[] }
  /** Something that the provider said and may recover from, such as a retry. */
  | { type: "notice"; message: string }
  /**
   * The model has answered, and only these background commands keep the turn open. With none, it is at work again.
   * `fresh` says that one of them has not been awaited before.
   */
  | { type: "awaiting"; commands: string[]; text: string; fresh: boolean }
  /** Whatever the provider needs to know at its next launch. It comes back as `Launch.memo`. */
  | { type: "memo"; memo: unknown }
  /** The provider has a pending request, and waits for `answer`. The next one is emitted only after that. */
  | { type: "blocked"; blocked: Blocked }
  /** The pending request ended without `answer`: the provider withdrew it, or a person replied. */
  | { type: "unblocked" }
  | { type: "ended"; ending: Ending };

export type Ending =
  /** Only if the provider itself reported completion, and none of its background work is still running. */
  | { status: "completed"; text: string }
  /** The provider's turn is over but the work is not: it asked a question, or met a limit or a bad login. */
  | { status: "blocked"; blocked: Blocked; text: string | null }
  /** `silent` if the provider never said so: it had no turn yet, died, or didn't react in time. */
  | { status: "interrupted"; silent?: true }
  /**
   * `reported` says whether the provider itself called the turn failed, rather than dying or talking nonsense. A reported
   * failure that is `retryable` is a transient one, such as an overload, so the core has the session go on later.
   */
  | { status: "failed"; failure: Failure; reported: boolean };
