import { z } from "zod/v3";
import { agentsResult } from "../../contract/agent.js";
import { PERMISSIONS } from "../../contract/vocabulary.js";
import { setMode } from "../../services/agents/mode.js";
import { pattern } from "../shared/inputs.js";
import { defineVerb, TARGET_ERRORS } from "../shared/verb.js";

export default defineVerb({
  summary: "Change the permissions of agents and their descendants.",
  details:
    "A running turn changes at once: natively where the provider can, else by being interrupted and told to go on. " +
    "No agent gets more than its parent has, nor a descendant more than was chosen for it. It returns when no " +
    "process of theirs has the old permissions.",
  examples: [["Stop a team from writing", "orcr agent mode 'fix/**' read_only"]],
  input: {
    pattern: pattern.unwrap().describe(pattern.description ?? ""),
    mode: z.enum(PERMISSIONS).describe("The new permissions."),
  },
  positionals: ["pattern", "mode"],
  results: [agentsResult],
  errors: [...TARGET_ERRORS, "unsupported", "timeout"],
  run: async (input, context) => setMode(await context.connect(), input.pattern, input.mode),
});
