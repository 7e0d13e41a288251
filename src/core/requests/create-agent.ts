import type { Settings } from "../../config/settings.js";
import { OrcrError } from "../../contract/errors.js";
import type { HostName } from "../../contract/vocabulary.js";
import type { AgentRow, AgentSettings } from "../../store/agents.js";
import { type Key, lookUpKey, recordKey } from "../keys/keys.js";
import { createBudget } from "../limits/budgets.js";
import type { Caller } from "../rights/caller.js";
import { requireCallerLive } from "../rights/lineage.js";
import { requireOutsideData, requireWithinParent } from "../rights/rights.js";
import { type SavedEnvironment, saveEnvironment } from "../secrets/environment.js";
import { type AddedServers, saveMcpServers } from "../secrets/mcp-servers.js";
import { inheritFingerprints } from "../secrets/redaction.js";
import type { Tx } from "../transaction/tx.js";
import { logForAgent } from "../transaction/tx.js";
import { idleOrEnd } from "../turns/settle.js";
import { placeWorktree, type WorktreeSource } from "../turns/worktree.js";
import { createNode, drawPath } from "./create-node.js";
import { freePath } from "./recovery.js";

export interface Resolved {
  provider: string;
  host: HostName;
  settings: AgentSettings;
  budgetUsd: number | null;
  /** For `--worktree`. Until the agent is created, `settings.cwd` is its place in the original checkout. */
  worktreeSource?: WorktreeSource;
  /** Why the agent can't start. It is thrown later, since a call that only replays a key needs no agent. */
  obstacle?: OrcrError | null;
}

/** A new agent that has passed every check which needs no transaction. */
export interface Blueprint extends Resolved {
  id: string;

  /** The limits that the call named, which replace the agent's if the call turns out to be a retry. */
  namedLimits: Partial<Settings & { max_budget_usd: number | null }>;
  /** The path that was asked for, with `{rand}` still in it. */
  template: string;
  path: string;
  environment: SavedEnvironment;
  detached: boolean;
  sharedBudgetId: string | null;
  mcpServers: AddedServers;
  /** The agent that it is a fork of. */
  source?: AgentRow;
  /** The session that it starts with: a copy of its source's, or one that is adopted or imported. */
  origin: Partial<
    Pick<AgentRow, "session_id" | "forked_session_id" | "reported_model" | "memo" | "status" | "exit_reason">
  >;
}

/** The new agent is idle, which is not logged: its caller gives it a turn next, or logs that itself. */
export function createAgent(tx: Tx, caller: Caller, blueprint: Blueprint): AgentRow {
  const { id, provider, host, settings, budgetUsd, sharedBudgetId, detached, worktreeSource } = blueprint;
  requireCallerLive(tx, caller.node);
  if (blueprint.source && !blueprint.origin.session_id) {
    throw new OrcrError("invalid_state", "The agent that the key stood for has just been removed, or has moved on.", {
      hint: "Repeat the call.",
      retryable: true,
    });
  }
  if (!blueprint.source && blueprint.origin.session_id) requireSessionFree(tx, blueprint.origin.session_id);
  requireWithinParent(tx.store, caller.node, settings.permissions);
  const budgetIds = [sharedBudgetId, budgetUsd === null ? null : createBudget(tx, budgetUsd)].filter(
    (one) => one !== null,
  );
  // A generated path that happens to be taken is drawn again.
  const path = tx.store.nodes.liveAt(blueprint.path) ? drawPath(tx, blueprint.template) : blueprint.path;
  requireOutsideData(tx.store, caller, path);
  const node = createNode(tx, caller.node, { id, kind: "agent", path, detached, budgetIds });

  const { worktree = null, cwd = settings.cwd } = worktreeSource ? placeWorktree(node, worktreeSource) : {};
  const placed = { worktree, settings: { ...settings, cwd } };
  tx.store.agents.insert({ id, provider, host, status: "idle", ...placed, ...blueprint.origin });
  tx.effects.push({ type: "MakeDataDirectory", node: { id, path } });
  saveEnvironment(tx, id, blueprint.environment);
  saveMcpServers(tx, id, blueprint.mcpServers);
  if (blueprint.source) inheritFingerprints(tx, blueprint.source.id, id);
  return tx.store.agents.get(id);
}

/** Two agents with one session would each lose the other's turns. An ended agent can come back, so it counts too. */
function requireSessionFree({ store }: Tx, session_id: string): void {
  const holder = store.agents.withSession(session_id);
  if (!holder) return;
  throw new OrcrError("invalid_state", `The session ${session_id} already belongs to ${holder.path}.`, {
    hint: `Go on with \`orcr agent resume ${holder.id} PROMPT\`, or branch off with \`orcr agent fork ${holder.id}\`.`,
    details: { session_id, id: holder.id, path: holder.path },
  });
}

/** Makes an agent that is given no prompt: a fork, or one that adopts a session. */
export function createIdleAgent(
  tx: Tx,
  { caller, blueprint, key }: { caller: Caller; blueprint: Blueprint; key: Key | null },
): { id: string; replayed: boolean } {
  const known = lookUpKey(tx.store, key)?.node_id;
  if (known) {
    recordKey(tx, key);
    return { id: known, replayed: true };
  }
  freePath(tx, caller, blueprint);
  const agent = createAgent(tx, caller, blueprint);
  recordKey(tx, key, { node_id: agent.id });
  logForAgent(tx, agent.id, { type: "status", data: { status: "idle", exit_reason: null } });
  idleOrEnd(tx, agent);
  return { id: agent.id, replayed: false };
}
