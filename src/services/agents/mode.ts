import type { Permissions } from "../../contract/vocabulary.js";
import { nearestAgent } from "../../core/rights/lineage.js";
import { exceeds, lesser, requireMayGrant } from "../../core/rights/rights.js";
import { requireSettingsSupported } from "../../core/rights/support.js";
import { emitForAgent, type Tx } from "../../core/transaction/tx.js";
import type { AgentRow, AgentSettings } from "../../store/agents.js";
import { stopKept } from "../cleanup/leftovers.js";
import type { Call } from "../runtime/call.js";
import { inSlices } from "../runtime/slices.js";
import { STOP_WAIT_MS, until, type WaitEnd } from "../waits/until.js";

/**
 * Gives the agents and their descendants new permissions, and returns the live ones. If any is refused, none is
 * changed: every one is checked before the first is changed, and again as it is.
 */
export async function changeMode(call: Call, targets: AgentRow[], permissions: Permissions): Promise<AgentRow[]> {
  const { caller, runtime } = call;
  const { store, config } = runtime;
  const { agents, nodes } = store;
  if (caller.agent) requireMayGrant(store, caller, { ...caller.agent.settings, permissions });
  const named = new Set(targets.map(({ id }) => id));
  const decided = new Map<string, Permissions>();
  const decide = (agent: AgentRow): AgentSettings => {
    const own_permissions = named.has(agent.id) ? permissions : agent.settings.own_permissions;
    const wanted = lesser(permissions, own_permissions ?? "bypass");
    if (named.has(agent.id) || exceeds(wanted, agent.settings.permissions))
      requireMayGrant(store, caller, agent.settings);
    const parent = nearestAgent(store, nodes.parentOf(agent));
    const given = lesser(wanted, parent ? (decided.get(parent.id) ?? parent.settings.permissions) : "bypass");
    const why = given === wanted ? "was chosen for it. Name it to change that" : "is all that its parent has";
    if (given !== permissions && agent.ended_at === null) call.warn(`${agent.path} got only ${given}, which ${why}.`);
    const settings = { ...agent.settings, own_permissions, permissions: given };
    if (given !== agent.settings.permissions && agent.ended_at === null)
      requireSettingsSupported(config, { ...agent, settings });
    return settings;
  };
  // Parents first, since each child is held to what its parent has by then. Ended ones too: they may be revived.
  const family = targets
    .flatMap((agent) => [agent, ...agents.descendantsOf(agent.id)])
    .sort((a, b) => a.depth - b.depth);
  for (const agent of family) if (!decided.has(agent.id)) decided.set(agent.id, decide(agent).permissions);

  const ids = new Set(decided.keys());
  decided.clear();
  const rest = ids.values();
  const live: AgentRow[] = [];
  await inSlices(runtime, (tx) => {
    for (; tx.room > 0; tx.room--) {
      const { value: id } = rest.next();
      if (id === undefined) return false;
      const agent = agents.find(id);
      if (!agent) continue;
      apply(tx, agent, decide(agent));
      if (agent.ended_at === null) live.push(agent);
      // It may have started others since the check.
      for (const below of nodes.liveBelow([id])) ids.add(below);
    }
    return true;
  });
  return live;
}

/** Waits until no process of these agents has the old permissions. */
export async function modeInForce({ runtime, signal }: Call, agents: AgentRow[]): Promise<WaitEnd> {
  const ids = new Set(agents.map(({ id }) => id));
  const { attempts, kept } = runtime.store;
  const isDone = (): boolean =>
    ![...attempts.open().filter(({ outdated }) => outdated), ...kept.due()].some(({ agent_id }) => ids.has(agent_id));
  await stopKept(runtime);
  return until(runtime, isDone, { waitMs: STOP_WAIT_MS, signal });
}

function apply(tx: Tx, agent: AgentRow, settings: AgentSettings): void {
  const { permissions } = settings;
  const changed = permissions !== agent.settings.permissions;
  tx.store.agents.update(agent, { settings });
  if (!changed) return;
  emitForAgent(tx, agent.id, { type: "mode", data: { permissions } });
  const attempt = tx.store.attempts.openOf(agent.id);
  if (!attempt || attempt.pid === null) return;
  tx.store.attempts.update(attempt, { outdated: true });
  tx.wakeRunners = true;
}
