import type { SessionUpdate, ToolCallUpdate } from "@agentclientprotocol/sdk/unstable";
import type { Blocked, ToolUse } from "../../contract/blocked.js";
import type { Usage } from "../../contract/usage.js";
import type { Permissions } from "../../contract/vocabulary.js";
import type { Environment } from "../../os/environment.js";
import type { Refusal, TranscriptSource } from "../provider.js";
import type { Answer, Launch } from "../session.js";

export interface AcpAgent {
  name: string;
  adapter: Adapter;
}

/** What the protocol leaves to each agent. An agent that needs none of it has `{}`. */
export interface Adapter {
  /** The arguments after the command that make it speak the protocol. */
  args?: string[];
  /** Further arguments and variables for a process that takes a turn. */
  launch?(launch: Launch): { args: string[]; env: Environment };
  /** The session mode that goes with each level of permissions. */
  modes?: Record<Permissions, string>;
  /** The agent's own requests, by method. One that throws is refused. */
  requests?: Record<string, (params: unknown, permissions: Permissions) => Decision>;
  /** For an agent that may ignore the MCP servers that it is given, and say nothing: why it has, if it has. */
  whyNoMcp?(setMode: (modeId: string) => Promise<unknown>, permissions: Permissions): Promise<Refusal | null>;
  /** The MCP server that a tool call goes to, if it goes to one. */
  mcpServerOf?(call: ToolCallUpdate): string | null;
  /** Recognises an update that is the agent's status rather than the model's words. */
  noticeIn?(update: SessionUpdate): Notice | null;
  /** For an agent that writes to a session as it loads it: copies the session into `dir`, and points the agent there. */
  copySession?(source: TranscriptSource, dir: string): Promise<Environment>;
  /** Takes the agent's own additions out of a replayed piece of text. */
  cleanReplay?(text: string): string;
  /** Reads a prompt response's `usage`, whose meaning differs between agents. Null if it doesn't cover the turn. */
  tokens?(usage: unknown, turn: { usedTools: boolean }): Omit<Usage, "cost_usd"> | null;
  /** Whether the agent refuses to open a session when it has no login. */
  checksLogin?: boolean;
  /** Arguments that print its version, and one model a line. Without them, the probe opens an empty session. */
  probeArgs?: Record<"version" | "models", string[]>;
}

export interface Notice {
  message: string;
  /** The agent is starting its message again, so the text so far is void. */
  restart?: boolean;
  /** How long the agent is about to wait out a rate limit. */
  limitWaitMs?: number;
}

/** What to do with a request from the agent: reply at once, or hold the turn for the caller. */
export type Decision = Reply | Hold;

export interface Reply {
  response: unknown;
  denied?: ToolUse & { outOfBounds?: boolean };
}

interface Hold {
  blocked: Blocked;
  replyTo(answer: Answer): Reply;
}
