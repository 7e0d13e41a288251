import { LIMITS } from "../../contract/limits.js";
import { landAgents } from "../../services/landing/land.js";
import { landingsResult } from "../../services/landing/report.js";
import { count, targets, text, toggle } from "../shared/inputs.js";
import { defineVerb, TARGET_ERRORS } from "../shared/verb.js";

export default defineVerb({
  summary: "Commit what agents left in their worktrees, and merge it into the checkout's branch.",
  details:
    "They land one after another, in path order, and one that can't stops no other. The checkout keeps its uncommitted " +
    "work, and is never left mid-merge. A pattern lands only agents whose last turn completed. A landed worktree is removed.",
  examples: [
    ["Land one agent's work as one commit", 'orcr agent land fix/login --squash --message "Fix the login bug"'],
    ["Land a fan-out, testing each merge", "orcr agent land 'fix/*' --check 'npm test' --resolve"],
  ],
  input: {
    target: targets,
    into: text.optional().describe("The branch. Default: that of the checkout which the worktree was made from."),
    squash: toggle.describe("Add one commit for each, and no merge."),
    message: text
      .regex(/\S/, "expected some text")
      .optional()
      .describe("The commit message. Default: the first line of its prompt."),
    check: text
      .optional()
      .describe(
        "A shell command that must exit 0 on the merged result before the branch moves. A sandboxed agent can't give one, and runs its tests itself.",
      ),
    resolve: toggle.describe("Send a conflict or a failed check back to the agent, and try again."),
    retries: count.max(LIMITS.retries).optional().describe("How often --resolve does so for each. Default 2."),
  },
  positionals: ["target"],
  needs: { retries: "resolve" },
  results: [landingsResult],
  errors: [...TARGET_ERRORS, "merge_conflict", "output_invalid", "invalid_state", "integration_missing"],
  run: async (input, context) => landAgents(await context.connect(), input),
});
