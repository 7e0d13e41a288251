import type { SessionUpdate, ToolCallUpdate } from "@agentclientprotocol/sdk/unstable";
import type { Blocked, ToolUse } from "../../contract/blocked.js";
import type { Answer, Ending } from "../../contract/session.js";
import type { Usage } from "../../contract/usage.js";
import type { Permissions } from "../../contract/vocabulary.js";
import type { Environment } from "../../os/environment.js";
import type { InstructionFiles } from "../shared/project-instructions.js";
import type { TranscriptSource } from "../shared/provider.js";
import type { Launch } from "../shared/session.js";
import type { Reach } from "./access.js";

export interface AcpAgent {
  name: string;
  adapter: Adapter;
}

/** What the protocol leaves to each agent. An agent that needs none of it has `{}`. */
export interface Adapter {
  /** The arguments after the command that make it speak the protocol. */
  args?: string[];
  /** The major versions whose flags and variables orcr knows. Any other starts only under `bypass`. */
  majors?: number[];
  /** Prepares a process that takes a turn. `folder` is empty, hidden from agents, and lasts as long as that process. */
  setUp?(launch: Launch, folder: string): Setup | Promise<Setup>;
  /** Keeps a replay or a fork from a project's settings, or throws. */
  withoutProject?(source: TranscriptSource): Promise<TranscriptSource>;
  /** The files in a project from which it takes instructions. */
  instructions?: InstructionFiles;
  /** Spells an MCP server's variable or header so that the agent passes it on unchanged. */
  escapeSetting?(value: string): string;
  /** The agent's own requests, by method. One that throws is refused. */
  requests?: Record<string, (params: unknown, permissions: Permissions) => Decision>;
  /** What a call would touch, where the protocol's own fields don't tell that. */
  reachOf?(call: ToolCallUpdate, launch: Launch): Reach | undefined;
  /** Matches the result of a call that was stopped for its bounds without orcr being asked. */
  refusal?: RegExp;
  /** Recognises an update that is the agent's status rather than the model's words. */
  noticeIn?(update: SessionUpdate): Notice | null;
  /** Recognises a subagent's words, which are no part of the agent's answer. */
  isSubagents?(update: SessionUpdate): boolean;
  /** Whether a call with no result yet explains a silence. Without this each does, as some agents leave it `pending`. */
  isAtWork?(call: ToolCallUpdate, turn: { sessionId: string; env: Environment }): boolean;
  /** For an agent whose `end_turn` and last message are not the whole truth about a turn. */
  audit?(launch: Launch): Auditor;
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

export interface Setup {
  args?: string[];
  env?: Environment;
  /** The variables that the process must not get. */
  unset?: string[];
  /** The mode to put the session in. If the agent refuses that, it gets no prompt. */
  mode?: string;
  notices?: string[];
  /** Whether the agent reads the project's instructions itself, even if the project is not trusted. */
  readsInstructions?: boolean;
  /** Runs before the agent hears that it may make the call. */
  onAllowed?(call: ToolCallUpdate): void;
}

/** Follows one turn. */
export interface Auditor {
  see?(update: SessionUpdate): void;
  /** Asked once the agent has answered the prompt. */
  findings(turn: {
    sessionId: string;
    /** The agent's. */
    version: string | null;
    model: string | null;
    /** The last messages that had text, with no tool call between them. */
    pieces: string[];
    /** The response's `_meta`. */
    meta: unknown;
  }): Findings;
}

/** What is to be believed in place of the protocol's word. `stopReason` and `ending` only ever replace `end_turn`. */
export interface Findings {
  text?: string;
  model?: string | null;
  stopReason?: string;
  ending?: Ending;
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
  denied?: Denial;
}

export type Denial = ToolUse & { outOfBounds?: boolean };

interface Hold {
  blocked: Blocked;
  replyTo(answer: Answer): Reply;
}
