import { turnResult } from "../../contract/turn.js";
import { interruptAgent } from "../../services/agents/stop.js";
import { resolveTarget } from "../../services/targets/agents.js";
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
    return interruptAgent(call, resolveTarget(call, input.target));
  },
});
