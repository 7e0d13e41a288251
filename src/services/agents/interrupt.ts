import { OrcrError } from "../../contract/errors.js";
import { requireMayStop } from "../../core/rights/rights.js";
import { requireCapability } from "../../core/rights/support.js";
import type { AgentRow } from "../../store/agents.js";
import type { TurnRow } from "../../store/turns.js";
import type { Call } from "../runtime/call.js";
import { dispatch } from "../runtime/dispatch.js";
import { acknowledge } from "../waits/await-turns.js";
import { processesGone } from "../waits/processes-gone.js";
import { STOP_WAIT_MS, until, type WaitEnd } from "../waits/until.js";
import { beginWait } from "../waits/watch.js";

/** Ends the agent's open turn, and waits until its tools are gone. */
export async function interruptAgent(call: Call, agent: AgentRow): Promise<{ turn: TurnRow; end: WaitEnd }> {
  const { runtime } = call;
  requireMayStop(runtime.store, call.caller, agent);
  requireCapability(runtime, agent, "interrupt", "interrupting");
  const open = runtime.store.turns.openOf(agent.id);
  if (!open) {
    throw new OrcrError("invalid_state", `${agent.path} has no turn to interrupt: it is ${agent.status}.`, {
      hint: `Its last turn is in: orcr agent wait /${agent.path}`,
      details: { status: agent.status },
    });
  }
  beginWait(call, [agent.id], { forMail: true });
  dispatch(runtime, { type: "InterruptRequested", turnId: open.id });
  const end = await until(runtime, () => runtime.store.turns.get(open.id).ended_at !== null, {
    waitMs: STOP_WAIT_MS,
  });
  await processesGone(runtime, [agent.id]);
  const turn = runtime.store.turns.get(open.id);
  acknowledge(call, [turn]);
  if (!runtime.store.turns.openOf(agent.id) && runtime.store.inputs.unread(agent.id).length > 0)
    call.warn(`${agent.path} keeps the mail that this turn had yet to read, and stays until another turn takes it.`);
  return { turn, end };
}
