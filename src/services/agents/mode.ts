import type { Permissions } from "../../contract/vocabulary.js";
import { planModeChange } from "../../core/requests/mode.js";
import type { AgentRow } from "../../store/agents.js";
import { stopKept } from "../cleanup/leftovers.js";
import type { Call } from "../runtime/call.js";
import { NODES_AT_ONCE } from "../runtime/dispatch.js";
import { inSlices } from "../runtime/slices.js";
import { STOP_WAIT_MS, until, type WaitEnd } from "../waits/until.js";

/** Gives the agents and their descendants new permissions, and returns the live ones. If any is refused, none is changed. */
export async function setMode(
  { runtime, caller, warn }: Call,
  targets: AgentRow[],
  permissions: Permissions,
): Promise<AgentRow[]> {
  const change = { caller, permissions, named: new Set(targets.map(({ id }) => id)) };
  const ids = new Set(planModeChange(runtime, change));
  const changed: AgentRow[] = [];
  let done = 0;
  await inSlices(
    runtime,
    () => ({ type: "ModeChanged", change, ids: [...ids].slice(done, done + NODES_AT_ONCE) }),
    ({ live, below, warnings }) => {
      done = Math.min(done + NODES_AT_ONCE, ids.size);
      changed.push(...live);
      for (const id of below) ids.add(id);
      for (const warning of warnings) warn(warning);
      return done < ids.size;
    },
  );
  return changed;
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
