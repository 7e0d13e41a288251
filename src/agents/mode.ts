import type { Permissions } from "../contract/vocabulary.js";
import type { AgentRow } from "../store/agents.js";
import type { Call } from "./call.js";
import { exceeds, lesser, requireMayDirect, requireMayGrant } from "./rights.js";
import { requireSettingsSupported } from "./support.js";
import { transition } from "./transition.js";
import { emitForAgent, type Tx } from "./tx.js";

/** Gives the agents and their live descendants new permissions, all or none, and returns those it reached. */
export function changeMode(call: Call, targets: AgentRow[], permissions: Permissions): AgentRow[] {
  return transition(call.runtime, (tx) => {
    const family = targets.flatMap(({ id }) => [tx.store.agents.get(id), ...tx.store.agents.descendantsOf(id)]);
    const agents = [...new Map(family.map((agent) => [agent.id, agent])).values()];
    // Parents first, since each child is held to what its parent has by then. Ended ones too: they may be revived.
    for (const agent of agents.sort((a, b) => a.depth - b.depth)) {
      requireMayDirect(call.caller, agent);
      requireMayGrant(call.caller, { permissions, cwd: call.caller.agent?.settings.cwd ?? agent.settings.cwd });
      const ceiling = parentAgent(tx, agent)?.settings.permissions ?? "bypass";
      if (exceeds(permissions, ceiling))
        call.warn(`${agent.path} got only ${ceiling}, which is all that its parent has.`);
      apply(tx, agent, lesser(permissions, ceiling));
    }
    return agents.filter((agent) => agent.ended_at === null);
  });
}

function apply(tx: Tx, agent: AgentRow, permissions: Permissions): void {
  if (agent.settings.permissions === permissions) return;
  const settings = { ...agent.settings, permissions };
  if (agent.ended_at === null) requireSettingsSupported(tx.config, { ...agent, settings });
  tx.store.agents.update(agent, { settings });
  emitForAgent(tx, agent.id, { type: "mode", data: { permissions } });
  tx.wakeRunners = true;
}

function parentAgent({ store }: Tx, agent: AgentRow): AgentRow | null {
  const parent = store.nodes.ancestorsOf(agent).find((node) => node.kind === "agent");
  return parent ? store.agents.get(parent.id) : null;
}
