import type { agentsResult } from "../../contract/agent.js";
import type { ReportOf } from "../../contract/envelope.js";
import type { Permissions } from "../../contract/vocabulary.js";
import { directs, planModeChange } from "../../core/requests/mode.js";
import { currentAgentView } from "../../core/views/agents.js";
import { stopKept } from "../cleanup/leftovers.js";
import type { Call } from "../runtime/call.js";
import { requireMayDirect } from "../runtime/caller.js";
import { NODES_AT_ONCE } from "../runtime/dispatch.js";
import { inSlices } from "../runtime/slices.js";
import { resolveTargets } from "../targets/agents.js";
import { cutShort } from "../waits/report.js";
import { STOP_WAIT_MS, until } from "../waits/until.js";

/**
 * Gives the agents and their descendants new permissions, all or none, and waits until no process of theirs has the old
 * ones. Reports those that are live.
 */
export async function setMode(call: Call, pattern: string, permissions: Permissions): ReportOf<typeof agentsResult> {
  const { runtime, caller, warn, signal } = call;
  const targets = resolveTargets(call, [pattern]);
  const change = { caller, permissions, named: new Set(targets.map(({ id }) => id)) };
  const ids = new Set(planModeChange(runtime, change));
  for (const agent of [...ids].flatMap((id) => runtime.store.agents.find(id) ?? []))
    if (directs(change, agent)) requireMayDirect(call, agent.settings);
  const changed = new Set<string>();
  let done = 0;
  await inSlices(
    runtime,
    () => ({ type: "ModeChanged", change, ids: [...ids].slice(done, done + NODES_AT_ONCE) }),
    ({ live, below, warnings }) => {
      done = Math.min(done + NODES_AT_ONCE, ids.size);
      for (const { id } of live) changed.add(id);
      for (const id of below) ids.add(id);
      for (const warning of warnings) warn(warning);
      return done < ids.size;
    },
  );
  const { attempts, kept } = runtime.store;
  const isDone = (): boolean =>
    ![...attempts.open().filter(({ outdated }) => outdated), ...kept.due()].some(({ agent_id }) =>
      changed.has(agent_id),
    );
  await stopKept(runtime);
  const end = await until(runtime, isDone, { waitMs: STOP_WAIT_MS, signal });
  return {
    result: { agents: [...changed].map((id) => currentAgentView(runtime, id)) },
    error: cutShort(call, end, STOP_WAIT_MS, `orcr agent mode '${pattern}' ${permissions}`),
  };
}
