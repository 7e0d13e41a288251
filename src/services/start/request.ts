import type { Flags } from "../../config/settings.js";
import type { Prompt } from "../../core/requests/start.js";
import type { AddedServers } from "../../core/secrets/mcp-servers.js";
import type { Environment } from "../../os/environment.js";

/** What a caller asks of a new agent. What it leaves out comes from the profile, the parent or config. */
export interface AgentRequest extends Flags {
  /** The servers that `mcpConfig` names. */
  mcpServers?: AddedServers;
  /** A budget that it shares with others, as in a fan-out. */
  sharedBudgetId?: string;
}

/** What a caller asks of a turn. */
export interface TurnRequest extends Prompt {
  env: Environment;
  key: string | null;
  workItem: number | null;
  /** Whether the caller waits for it. That wait begins as the turn is queued, so the turn can't end first. */
  awaited: boolean;
  /** How long a replay may take to run its check again. */
  recheckMs?: number;
}
