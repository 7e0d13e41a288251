import { agentsResult } from "../../contract/agent.js";
import { toFailure } from "../../contract/errors.js";
import { resolveTargets } from "../../services/targets/agents.js";
import { removeAgents } from "../../services/upkeep/remove.js";
import { targets, toggle } from "../shared/inputs.js";
import { defineVerb, TARGET_ERRORS } from "../shared/verb.js";

export default defineVerb({
  summary: "Delete ended agents, with their descendants, events and data.",
  details:
    "If any of them is live, is a step of a paused run, or has left work in a worktree, nothing is deleted. The provider's " +
    "own transcripts are left alone.",
  examples: [["Forget a finished group", "orcr agent rm 'review/**'"]],
  input: { target: targets, force: toggle.describe("Delete their worktrees and branches too, with any work in them.") },
  positionals: ["target"],
  results: [agentsResult],
  errors: [...TARGET_ERRORS, "invalid_state", "timeout"],
  async run(input, context) {
    const call = await context.connect({ despiteConfig: true });
    const agents = await removeAgents(call, resolveTargets(call, input.target), input.force ?? false);
    return { result: { agents }, error: call.signal.aborted ? toFailure(call.signal.reason) : null };
  },
});
