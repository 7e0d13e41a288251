import { agentsResult } from "../../contract/agent.js";
import { killAgents } from "../../services/agents/stop.js";
import { targets } from "../shared/inputs.js";
import { defineVerb, TARGET_ERRORS } from "../shared/verb.js";

export default defineVerb({
  summary: "End agents and their descendants, and return when their processes are gone.",
  details:
    "Descendants started with `--detach` are spared. Killing a killed agent succeeds again. A pattern passes over " +
    "agents that ended in another way; naming one is an error, and then nothing is killed.",
  examples: [["End a group", "orcr agent kill 'review/**'"]],
  input: { target: targets },
  positionals: ["target"],
  results: [agentsResult],
  errors: [...TARGET_ERRORS, "invalid_state", "timeout"],
  async run({ target }, context) {
    return { result: { agents: await killAgents(await context.connect({ despiteConfig: true }), target) } };
  },
});
