import type { Permissions } from "../../contract/vocabulary.js";
import type { AgentRow, AgentSettings } from "../../store/agents.js";
import type { Caller } from "../rights/caller.js";
import { nearestAgent } from "../rights/lineage.js";
import { exceeds, lesser, requireMayGrant } from "../rights/rights.js";
import { requireSettingsSupported } from "../rights/support.js";
import { logForAgent, type ReadContext, type Tx, wakeRunners } from "../transaction/tx.js";

// `orcr agent mode` gives agents and their descendants new permissions.

interface ModeChange {
  caller: Caller;
  permissions: Permissions;
  /** The ids of the agents that the caller named. */
  named: Set<string>;
}

/** Checks every agent that the change reaches before any is changed. Returns their ids, parents first. */
export function planModeChange(context: ReadContext, change: ModeChange): string[] {
  const { agents } = context.store;
  const { caller, permissions, named } = change;
  if (caller.agent) requireMayGrant(context.store, caller, { ...caller.agent.settings, permissions });
  const planned = new Map<string, Permissions>();
  // Ended ones too, since they may be resumed.
  const subtree = [...named]
    .flatMap((id) => [agents.get(id), ...agents.descendantsOf(id)])
    .sort((a, b) => a.depth - b.depth);
  for (const agent of subtree)
    if (!planned.has(agent.id)) planned.set(agent.id, decide(context, change, agent, planned).settings.permissions);
  return [...planned.keys()];
}

/** Changes these agents. `below` are their live descendants, some of which may have been started since the plan. */
export function changeMode(
  tx: Tx,
  { change, ids }: { change: ModeChange; ids: string[] },
): { live: AgentRow[]; below: string[]; warnings: string[] } {
  const { agents, attempts, nodes } = tx.store;
  const live: AgentRow[] = [];
  const warnings: string[] = [];
  for (const agent of ids.flatMap((id) => agents.find(id) ?? [])) {
    const { settings, why } = decide(tx, change, agent);
    const { permissions } = settings;
    const changed = agents.update(agent, { settings });
    if (agent.ended_at === null) live.push(changed);
    if (agent.ended_at === null && permissions !== change.permissions)
      warnings.push(`${agent.path} got only ${permissions}, which ${why}.`);
    if (permissions === agent.settings.permissions) continue;
    logForAgent(tx, agent.id, { type: "mode", data: { permissions } });
    const attempt = attempts.openOf(agent.id);
    if (!attempt || attempt.pid === null) continue;
    attempts.update(attempt, { outdated: true });
    wakeRunners(tx);
  }
  return { live, below: nodes.liveBelow(ids), warnings };
}

/** The provider now has these permissions. `agent mode` waits for that. */
export function confirmMode(
  { store }: Tx,
  { attemptId, permissions }: { attemptId: string; permissions: Permissions },
): void {
  const attempt = store.attempts.get(attemptId);
  if (attempt.released_at === null && store.agents.get(attempt.agent_id).settings.permissions === permissions)
    store.attempts.update(attempt, { outdated: false });
}

/** Whether the change needs the right to direct this agent. Lowering the mode of a descendant doesn't. */
export function directs({ permissions, named }: ModeChange, { id, settings }: AgentRow): boolean {
  return named.has(id) || exceeds(lesser(permissions, settings.own_permissions ?? "bypass"), settings.permissions);
}

/** The agent's new settings, and `why` it may get less than was asked. `planned` has its parent's new mode. */
function decide(
  context: ReadContext,
  change: ModeChange,
  agent: AgentRow,
  planned?: Map<string, Permissions>,
): { settings: AgentSettings; why: string } {
  const { store } = context;
  const { caller, permissions, named } = change;
  const own_permissions = named.has(agent.id) ? permissions : agent.settings.own_permissions;
  const wanted = lesser(permissions, own_permissions ?? "bypass");
  if (directs(change, agent)) requireMayGrant(store, caller, agent.settings);
  const parent = nearestAgent(store, store.nodes.parentOf(agent));
  const given = lesser(wanted, parent ? (planned?.get(parent.id) ?? parent.settings.permissions) : "bypass");
  const settings = { ...agent.settings, own_permissions, permissions: given };
  if (given !== agent.settings.permissions && agent.ended_at === null)
    requireSettingsSupported(context, { ...agent, settings });
  return {
    settings,
    why: given === wanted ? "was chosen for it. Name it to change that" : "is all that its parent has",
  };
}
