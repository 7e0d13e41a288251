import type { Flags } from "../../config/settings.js";
import type { AddedServers } from "../../core/secrets/mcp-servers.js";
import type { Environment } from "../../os/environment.js";
import type { TurnOptions } from "../../store/turns.js";

/** What a caller asks of a new agent. What it leaves out comes from the profile, the parent or config. */
export interface AgentRequest extends Flags {
  /** The servers that `mcpConfig` names. */
  mcpServers?: AddedServers;
  /** A budget that it shares with others, as in a fan-out. */
  sharedBudgetId?: string;
}

/** What a caller asks of a turn. */
export interface TurnRequest {
  prompt: string;
  raw: boolean;
  options: TurnOptions;
  env: Environment;
  /** For a member of a fan-out: what tells its check which item it has. */
  itemVariables?: Environment;
  /** Whether it is for a member of a team, which takes its path from a member that an earlier team left there. */
  member?: boolean;
  key: string | null;
  workItem: number | null;
  /** Whether the caller waits for it. That wait begins as the turn is queued, so the turn can't end first. */
  awaited: boolean;
  /** How long a replay may take to run its check again. */
  recheckMs?: number;
}
