import type { Blocked, ToolUse } from "../contract/blocked.js";
import type { Failure } from "../contract/errors.js";
import type { Usage } from "../contract/usage.js";
import type { Permissions, Surface } from "../contract/vocabulary.js";
import type { Environment } from "../os/environment.js";
import type { Bounds } from "./bounds.js";

/**
 * The one interface to a live agent. A session serves one attempt at a turn: it is opened, is sent the prompt,
 * emits events until exactly one `ended`, and is closed.
 *
 * No method throws or waits. Whatever goes wrong, the provider's death included, becomes the `ended` event.
 */
export interface Session {
  readonly events: AsyncIterable<SessionEvent>;
  /** Set if its start can stop at a dialog. It is sent nothing before `ready`, and itself ends a start that hangs. */
  readonly paced?: boolean;
  /**
   * The first message starts the turn, and may come before the provider is ready. A later one joins that turn;
   * `ended` then comes only when every delivered message has had its reply. None is sent once `ended` is emitted.
   */
  send(message: Message): void;
  /** Replies to the latest `blocked` event. */
  answer(answer: Answer): void;
  /** Asks the provider to stop the turn. `ended` follows. */
  interrupt(): void;
  /** Has it stop the commands that it is `awaiting`, and give the answer so far as its ending. It must not wake for them. */
  stopAwaiting?(): void;
  /** Changes the running turn's permissions. Resolves to false if the provider can't, so that it is restarted. */
  setPermissions?(permissions: Permissions): Promise<boolean>;
  /**
   * Lets go of the provider, at any point, so that its session can be resumed. Resolves within a few seconds,
   * whatever the provider does. The caller then kills all that still carries the launch token.
   */
  close(): Promise<void>;
}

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

/** All that a provider needs to open a session. It is given whole on every launch, resumes included. */
export interface Launch {
  /** The program, as an absolute path, and its leading arguments. */
  command: string[];
  cwd: string;
  /** The provider's whole environment. Its `ORCR_*` variables and its PATH must reach the agent's tools. */
  env: Environment;
  /** The agent's own directory, private to the user. */
  dataDir: string;
  /** A `resume` of a session that is gone must end in `continuity_unverified`, before any prompt. */
  session: { mode: "new" } | { mode: "resume"; id: string };
  /** The latest `memo` of this agent, or of the one that it is forked from. */
  memo: unknown;
  model: string | null;
  effort: string | null;
  permissions: Permissions;
  /** Null under `bypass`. */
  bounds: Bounds | null;
  /** Whether its tools outlive the turn. If any are left, the provider is killed outright once it has `ended`. */
  keepsProcesses: boolean;
  /** False if nothing that the project's own settings name may run or apply. Its instructions still reach the model. */
  loadsProject: boolean;
  persona: string | null;
  /** Portable names, and the provider's or an MCP tool's own. Null allows every tool. */
  allowedTools: string[] | null;
  /** Added to the user's own servers, their tools approved. Their settings may hold secrets: keep them out of argv. */
  mcpServers: Record<string, McpServer>;
  /** With `native_schema`: the final text must be JSON of this shape. */
  outputSchema: Record<string, unknown> | null;
  surface: Surface;
  label: string | null;
}

/** Among `mcpServers`: the one that offers orcr's verbs. */
export const OWN_SERVER = "orcr";

export type McpServer =
  { command: string; args: string[]; env: Environment } | { url: string; headers: Record<string, string> };
