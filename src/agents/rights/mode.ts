import type { Permissions } from "../../contract/vocabulary.js";
import type { AgentRow } from "../../store/agents.js";
import type { Call } from "../call.js";
import { stopKept } from "../leftovers.js";
import { nearestAgent } from "../lineage.js";
import { requireSettingsSupported } from "../support.js";
import { transition } from "../transition.js";
import { emitForAgent, type Tx } from "../tx.js";
import { STOP_WAIT_MS, until, type WaitEnd } from "../waits/until.js";
import { exceeds, lesser, requireMayGrant } from "./rights.js";

/** Gives the agents and their descendants new permissions, all or none, and returns the live ones. */
export function changeMode(call: Call, targets: AgentRow[], permissions: Permissions): AgentRow[] {
  const { caller } = call;
  if (caller.agent) requireMayGrant(call.runtime.store, caller, { ...caller.agent.settings, permissions });
  return transition(call.runtime, (tx) => {
    const { agents, nodes } = tx.store;
    const named = targets.map(({ id }) => agents.get(id));
    for (const agent of named) requireMayGrant(tx.store, caller, agent.settings);
    const namedIds = new Set(named.map(({ id }) => id));
    const family = named.flatMap((agent) => [agent, ...agents.descendantsOf(agent.id)]);
    const reached = [...new Map(family.map((agent) => [agent.id, agent])).values()];
    // Parents first, since each child is held to what its parent has by then. Ended ones too: they may be revived.
    for (const agent of reached.sort((a, b) => a.depth - b.depth)) {
      if (namedIds.has(agent.id))
        agents.update(agent, { settings: { ...agent.settings, own_permissions: permissions } });
      const wanted = lesser(permissions, agent.settings.own_permissions ?? "bypass");
      if (exceeds(wanted, agent.settings.permissions)) requireMayGrant(tx.store, caller, agent.settings);
      const ceiling = nearestAgent(tx.store, nodes.parentOf(agent))?.settings.permissions ?? "bypass";
      const given = lesser(wanted, ceiling);
      const why = given === wanted ? "was chosen for it. Name it to change that" : "is all that its parent has";
      if (given !== permissions && agent.ended_at === null) call.warn(`${agent.path} got only ${given}, which ${why}.`);
      apply(tx, agent, given);
    }
    return reached.filter((agent) => agent.ended_at === null);
  });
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

function apply(tx: Tx, agent: AgentRow, permissions: Permissions): void {
  if (agent.settings.permissions === permissions) return;
  const settings = { ...agent.settings, permissions };
  if (agent.ended_at === null) requireSettingsSupported(tx.config, { ...agent, settings });
  tx.store.agents.update(agent, { settings });
  emitForAgent(tx, agent.id, { type: "mode", data: { permissions } });
  const attempt = tx.store.attempts.openOf(agent.id);
  if (!attempt || attempt.pid === null) return;
  tx.store.attempts.update(attempt, { outdated: true });
  tx.wakeRunners = true;
}
