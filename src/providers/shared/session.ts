import type { McpServer } from "../../config/mcp-server.js";
import type { Settings } from "../../config/settings.js";
import type { Answer, Message, SessionEvent } from "../../contract/session.js";
import type { Permissions } from "../../contract/vocabulary.js";
import type { Environment } from "../../os/environment.js";
import type { Bounds } from "./bounds.js";

/**
 * The one interface to a live agent. A session serves one attempt at a turn: it is opened, is sent the prompt,
 * emits events until exactly one `ended`, and is closed.
 *
 * No method throws or waits. Whatever goes wrong, the provider's death included, becomes the `ended` event.
 */
export interface Session {
  readonly events: AsyncIterable<SessionEvent>;
  /**
   * Set if its start can stop at a dialog, as a TUI's can. The runner then sends nothing before the `ready` event, and
   * leaves the start's timeout to the session.
   */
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
  /**
   * Ends the turn with the answer so far, without waiting longer for the background commands of the `awaiting` event.
   * The provider must not resume when they finish.
   */
  stopAwaiting?(): void;
  /** Changes the running turn's permissions. Resolves to false if the provider can't, so that it is restarted. */
  setPermissions?(permissions: Permissions): Promise<boolean>;
  /**
   * Stops the provider, at any point, in a way that lets its session be resumed. Resolves within a few seconds,
   * whatever the provider does. The caller then kills every process that still carries the launch token.
   */
  close(): Promise<void>;
}

/** All that a provider needs to open a session. It is given whole on every launch, resumes included. */
export interface Launch extends Settings {
  /** The program, as an absolute path, and its leading arguments. */
  command: string[];
  /** The provider's whole environment. Its `ORCR_*` variables and its PATH must reach the agent's tools. */
  env: Environment;
  /** For the mock under a script: the provider that it stands in for. */
  stands_for?: string;
  /** The agent's own directory, private to the user. */
  dataDir: string;
  /** A `resume` of a session that is gone must end in `continuity_unverified`, before any prompt. */
  session: { mode: "new" } | { mode: "resume"; id: string };
  /** The latest `memo` of this agent, or of the one that it is forked from. */
  memo: unknown;
  /** Null under `bypass`. Enforce these, not the `add_dirs`, `network` and `allow_hosts` that they are made from. */
  bounds: Bounds | null;
  /** Whether its tools outlive the turn. If any are left, the provider is killed outright once it has `ended`. */
  keepsProcesses: boolean;
  /** False if nothing that the project's own settings name may run or apply. Its instructions still reach the model. */
  loadsProject: boolean;
  /** Portable names, and the provider's or an MCP tool's own. Null allows every tool. */
  allowedTools: string[] | null;
  /** Added to the user's own servers, their tools approved. Their settings may hold secrets: keep them out of argv. */
  mcpServers: Record<string, McpServer>;
  /** With `native_schema`: the final text must be JSON of this shape. */
  outputSchema: Record<string, unknown> | null;
}
