import { undoAgent, undoResult } from "../../services/changes/undo.js";
import { resolveTarget } from "../../services/targets/agents.js";
import { count, target, toggle } from "../shared/inputs.js";
import { defineVerb, TARGET_ERRORS } from "../shared/verb.js";

export default defineVerb({
  summary: "Take back what an agent's newest turn changed.",
  details:
    "It is all or nothing, and keeps later changes that merge. What a person saved during the turn is taken back too, " +
    "and `--redo` puts everything back. The agent is told at its next turn.",
  examples: [
    ["Take back all its turns", "orcr agent undo fix/login --turn 1"],
    ["Put them back", "orcr agent undo fix/login --redo"],
  ],
  input: {
    target,
    turn: count.optional().describe("This turn and all since."),
    redo: toggle.describe("Put back what was undone, or is gone."),
  },
  positionals: ["target"],
  results: [undoResult],
  errors: [
    ...TARGET_ERRORS,
    "merge_conflict",
    "invalid_state",
    "limit_exceeded",
    "integration_missing",
    "agent_failed",
    "timeout",
  ],
  async run(input, context) {
    const call = await context.connect({ despiteConfig: true });
    return undoAgent(call, resolveTarget(call, input.target), input);
  },
});
