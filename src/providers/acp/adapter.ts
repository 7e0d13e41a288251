import type { SessionUpdate, ToolCallUpdate } from "@agentclientprotocol/sdk/unstable";
import { z } from "zod/v3";
import type { Answer, Blocked, ToolUse } from "../../contract/session.js";
import type { Permissions } from "../../contract/vocabulary.js";
import type { Environment } from "../../os/environment.js";
import { tokenCount } from "../shared/figures.js";
import type { Installation, Probe, TranscriptSource } from "../shared/provider.js";
import type { Launch } from "../shared/session.js";
import type { InstructionFiles } from "../shared/system-prompt.js";
import type { Target } from "./tool-calls.js";
import type { Tokens, TurnWatcher, WatchedTurn } from "./watcher.js";

/** Missing or null is 0. */
export const optionalCount = z.preprocess((count) => count ?? 0, tokenCount);

/** The `usage` of a prompt's response. */
export const tokenCountsSchema = z.object({
  inputTokens: tokenCount,
  outputTokens: tokenCount,
  cachedReadTokens: optionalCount,
  cachedWriteTokens: optionalCount,
  thoughtTokens: optionalCount,
});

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
  /** The first version that tells how a turn ended. An older one is refused in every mode. */
  oldest?: string;
  /** Prepares a process that takes a turn. `folder` is empty, hidden from agents, and lasts as long as that process. */
  setUp?(launch: Launch, folder: string): Setup | Promise<Setup>;
  /** Changes how a replay or a fork is started so that it loads none of the project's settings, or throws. `folder` is as above. */
  withoutProject?(source: TranscriptSource, folder: string): Promise<TranscriptSource>;
  /** The files in a project from which it takes instructions. */
  instructions?: InstructionFiles;
  /** Escapes an MCP server's variable or header so that the agent passes it on unchanged. */
  escapeSetting?(value: string): string;
  /** The agent's own requests, by method. One that throws is refused. */
  requests?: Record<string, (params: unknown, permissions: Permissions) => Decision>;
  /** What a call would touch, where the protocol's own fields don't tell that. */
  targetOfCall?(call: ToolCallUpdate, launch: Launch): Target | undefined;
  /** Matches the result of a call that was stopped for its bounds without orcr being asked. */
  refusal?: RegExp;
  /** Recognises a subagent's words, which are no part of the agent's answer. */
  isFromSubagent?(update: SessionUpdate): boolean;
  /** Whether a call with no result is running, so that silence is no stall. By default each is, even if `pending`. */
  isRunning?(call: ToolCallUpdate, turn: { sessionId: string; env: Environment }): boolean;
  /** For an agent that the protocol alone doesn't tell the truth about, as when it says `end_turn` after an error. */
  watch?(turn: WatchedTurn): TurnWatcher;
  /** Notifications of its own, for the watcher, and the `_meta` of the client's capabilities that asks for them. */
  subscription?: { method: string; meta: Record<string, unknown> };
  /**
   * What becomes of a prompt in its session if the first request for it fails, where that is known. An agent that drops
   * it also drops the whole turn if it is cancelled during any request.
   */
  failedPrompt?: "kept" | "dropped";
  /** False if the session's model can't see images, where the agent would leave them out and go on. */
  seesImages?(installation: Installation, session: { version: string | null; model: string | null }): Promise<boolean>;
  /** A model's name, where its id in the protocol has more. */
  modelName?(id: string): string;
  /** For an agent that writes to a session as it loads it: copies the session into `dir`, and points the agent there. */
  copySession?(source: TranscriptSource, dir: string): Promise<Environment>;
  /** Takes the agent's own additions out of a replayed piece of text. */
  cleanReplay?(text: string): string;
  /** Reads a prompt response's `usage`, whose meaning differs between agents. Null if it doesn't cover the turn. */
  tokens?(usage: z.infer<typeof tokenCountsSchema>, turn: { usedTools: boolean }): Tokens | null;
  /** Whether the agent refuses to open a session when it has no login. */
  checksLogin?: boolean;
  /** Asks it about itself by its own commands. Without this, the probe opens an empty session. */
  probe?(installation: Installation): Promise<Partial<Probe>>;
}

export interface Setup {
  args?: string[];
  env?: Environment;
  /** The variables that the process must not get. */
  unset?: string[];
  /** The mode to put the session in. If the agent refuses that, it gets no prompt. */
  mode?: string;
  /** Values for the session's config options, by id, under the same rule. */
  options?: Record<string, string>;
  /** Set if `args` give it the launch's model, or its MCP servers, which the protocol then doesn't. */
  hasModel?: boolean;
  hasMcpServers?: boolean;
  notices?: string[];
  /** Whether the agent reads the project's instructions itself, even if the project is not trusted. */
  readsInstructions?: boolean;
  /** Runs before the agent hears that it may make the call. */
  onAllowed?(call: ToolCallUpdate): void;
}

/** What to do with a request from the agent: reply at once, or ask the caller first. */
export type Decision = Reply | AskCaller;

export interface Reply {
  response: unknown;
  denied?: Denial;
}

export type Denial = ToolUse & { outOfBounds?: boolean };

interface AskCaller {
  blocked: Blocked;
  replyTo(answer: Answer): Reply;
}
