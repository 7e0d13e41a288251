import { agentsResult } from "../../contract/agent.js";
import { killTargets } from "../../services/agents/kill.js";
import { untilAtRest } from "../../services/runs/workflows.js";
import { currentAgentView } from "../../services/views/agents.js";
import { processesGone } from "../../services/waits/processes-gone.js";
import { leaveWorktrees } from "../../services/worktrees/use.js";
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
  async run(input, context) {
    const call = await context.connect({ despiteConfig: true });
    const { runtime } = call;
    const { agentIds, runs } = await killTargets(call, input.target);
    await processesGone(runtime, agentIds);
    await untilAtRest(call, runs);
    await leaveWorktrees(runtime, agentIds);
    return { result: { agents: agentIds.map((id) => currentAgentView(runtime, id)) } };
  },
});
