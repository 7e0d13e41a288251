import { diffAgent, diffResult } from "../../services/changes/diff.js";
import { resolveTarget } from "../../services/targets/agents.js";
import { count, target, toggle } from "../shared/inputs.js";
import { defineVerb, TARGET_ERRORS } from "../shared/verb.js";

export default defineVerb({
  summary: "Give the patch of what an agent changed in its cwd.",
  details:
    "It comes from snapshots of the files, whatever changed them, and `git apply` takes it. During a turn it has the changes so far.",
  examples: [
    ["Read the patch", "orcr agent diff fix/login --format text"],
    ["List the files of one turn", "orcr agent diff fix/login --turn 1 --stat"],
  ],
  input: {
    target,
    turn: count.optional().describe("Only this turn. Default: all."),
    stat: toggle.describe("Leave the patch out."),
  },
  positionals: ["target"],
  results: [diffResult],
  errors: [...TARGET_ERRORS, "invalid_state", "limit_exceeded", "integration_missing"],
  async run(input, context) {
    const call = await context.connect({ despiteConfig: true });
    return diffAgent(call, resolveTarget(call, input.target), input);
  },
});
