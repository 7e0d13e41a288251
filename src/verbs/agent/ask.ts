import { turnResult } from "../../contract/turn.js";
import { startAgent } from "../../services/start/start.js";
import { awaitStarted } from "../../services/waits/await-turns.js";
import { agentInput, agentRequest, endingWithTurn, START_ERRORS } from "../shared/agent-input.js";
import { promptInput, readPrompt } from "../shared/prompt-input.js";
import { TURN_ERRORS, turnInput, turnRequest, waitInput, waiting } from "../shared/turn-input.js";
import { defineVerb } from "../shared/verb.js";

export default defineVerb({
  summary: "Start an agent and wait for its turn.",
  details:
    "The answer is `result.text`. `--gc` defaults to `immediate`, so the agent ends with the turn; " +
    "`orcr agent resume` brings it back. A signal interrupts the turn.",
  examples: [
    ["Ask a question", 'orcr agent ask -a codex "Which test is flaky?" --format text'],
    ["Get checked JSON", 'orcr agent ask --schema verdict.json -p "Is this change safe?" | jq .result.output'],
    [
      "Add material from a pipe",
      'git diff | orcr agent ask --profile reviewer --fail-blocked --context - "Review this"',
    ],
  ],
  input: { ...promptInput, ...agentInput, ...turnInput, ...waitInput },
  positionals: ["prompt"],
  results: [turnResult],
  errors: [...START_ERRORS, ...TURN_ERRORS],
  streams: "turns",
  async run(input, context) {
    const agent = await agentRequest(endingWithTurn(input), context);
    const request = await turnRequest(input, await readPrompt(input, context), context);
    const call = await context.connect();
    return awaitStarted(call, await startAgent(call, agent, request), waiting(input, request.options));
  },
});
