import { agentResult } from "../../contract/agent.js";
import { startedView } from "../../services/agents/started.js";
import { startAgent } from "../../services/start/start.js";
import { worktreeMade } from "../../services/worktrees/use.js";
import { agentInput, agentRequest, START_ERRORS } from "../shared/agent-input.js";
import { promptInput, readPrompt } from "../shared/prompt-input.js";
import { turnInput, turnRequest } from "../shared/turn-input.js";
import { defineVerb } from "../shared/verb.js";

export default defineVerb({
  summary: "Start an agent and return at once.",
  details: "The turn runs, or waits for a slot, with no process of the caller's. Collect it with `orcr agent wait`.",
  examples: [["Start a review", 'orcr agent run -a claude --path review/auth -p "Review src/auth.ts"']],
  input: { ...promptInput, ...agentInput, ...turnInput },
  positionals: ["prompt"],
  results: [agentResult],
  errors: START_ERRORS,
  async run(input, context) {
    const agent = await agentRequest(input, context);
    const request = await turnRequest({ ...input, wait: 0 }, await readPrompt(input, context), context);
    const call = await context.connect();
    const { turn, replayed } = await startAgent(call, agent, request);
    await worktreeMade(call, turn);
    return { result: { ...startedView(call.runtime, turn.agent_id), turn_number: turn.number, replayed } };
  },
});
