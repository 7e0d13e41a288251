import { requireCapability } from "../../agents/start/support.js";
import { resolveTarget } from "../../agents/targets.js";
import { processesGone, requireMayStop, STOP_WAIT_MS } from "../../agents/turns/stop.js";
import { turnView } from "../../agents/views.js";
import { acknowledge, cutShort, interruptAll } from "../../agents/waits/await-turns.js";
import { until } from "../../agents/waits/until.js";
import { OrcrError } from "../../contract/errors.js";
import { turnResult } from "../../contract/turn.js";
import { target } from "../shared/inputs.js";
import { TARGET_ERRORS } from "../shared/turn-input.js";
import { defineVerb } from "../shared/verb.js";

export default defineVerb({
  summary: "End an agent's turn and stop its tools, keeping the agent.",
  details:
    "The agent is left idle and can be resumed; if messages were queued for it, they start its next turn. " +
    "The result is the turn, which may have completed before the interrupt reached it.",
  examples: [["Stop a turn that has gone astray", "orcr agent interrupt review/auth"]],
  input: { target },
  positionals: ["target"],
  results: [turnResult],
  errors: [...TARGET_ERRORS, "invalid_state", "unsupported", "timeout"],
  async run(input, context) {
    const call = await context.connect({ despiteConfig: true });
    const { runtime } = call;
    const agent = resolveTarget(call, input.target);
    requireMayStop(call, agent);
    requireCapability(runtime.config, agent, "interrupt", "interrupting");
    const open = runtime.store.turns.openOf(agent.id);
    if (!open) {
      throw new OrcrError("invalid_state", `${agent.path} has no turn to interrupt: it is ${agent.status}.`, {
        hint: `Its last turn is in: orcr agent wait /${agent.path}`,
        details: { status: agent.status },
      });
    }
    interruptAll(call, [open]);
    const end = await until(runtime, () => runtime.store.turns.get(open.id).ended_at !== null, {
      waitMs: STOP_WAIT_MS,
    });
    await processesGone(runtime, [agent.id]);
    const turn = runtime.store.turns.get(open.id);
    acknowledge(call, [turn]);
    if (!runtime.store.turns.openOf(agent.id) && runtime.store.inputs.unread(agent.id).length > 0)
      call.warn(`${agent.path} keeps the mail that this turn had yet to read, and stays until another turn takes it.`);
    return {
      result: turnView(runtime, turn),
      error: cutShort(call, end, STOP_WAIT_MS, `orcr agent wait /${agent.path}`),
    };
  },
});
