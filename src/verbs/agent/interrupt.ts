import { resolveTarget } from "../../agents/targets.js";
import { interruptAgent } from "../../agents/turns/interrupt-agent.js";
import { turnView } from "../../agents/views.js";
import { cutShort } from "../../agents/waits/await-turns.js";
import { STOP_WAIT_MS } from "../../agents/waits/until.js";
import { turnResult } from "../../contract/turn.js";
import { target } from "../shared/inputs.js";
import { defineVerb, TARGET_ERRORS } from "../shared/verb.js";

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
    const agent = resolveTarget(call, input.target);
    const { turn, end } = await interruptAgent(call, agent);
    return {
      result: turnView(call, turn),
      error: cutShort(call, end, STOP_WAIT_MS, `orcr agent wait /${agent.path}`),
    };
  },
});
