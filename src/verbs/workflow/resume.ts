import { runResult } from "../../contract/run.js";
import { awaitRun, resumeWorkflow } from "../../services/runs/workflows.js";
import { resolveRun } from "../../services/targets/runs.js";
import { toggle, wait } from "../shared/inputs.js";
import { limitsInput, RUN_ERRORS, runLimits, runTarget } from "../shared/run-input.js";
import { defineVerb, TARGET_ERRORS } from "../shared/verb.js";

export default defineVerb({
  summary: "Run a run's command again, without repeating its finished steps, and wait for it.",
  details:
    "Finished steps return their recorded results at once. A step that was cut goes on in the same agent, which is " +
    "told so. The command gets this caller's environment, and the run keeps its limits unless flags replace them.",
  examples: [
    ["Go on after a restart", "orcr workflow resume audit"],
    ["Go on with more money", "orcr workflow resume audit/r82c9s --max-budget-usd 40"],
  ],
  input: { run: runTarget, ...limitsInput, detach: toggle.describe("Return at once."), wait },
  positionals: ["run"],
  results: [runResult],
  errors: [...TARGET_ERRORS, "invalid_state", ...RUN_ERRORS],
  streams: "turns",
  async run(input, context) {
    const call = await context.connect();
    const run = resolveRun(call, input.run);
    await resumeWorkflow(call, run, runLimits(input));
    return awaitRun(call, run, { waitMs: input.wait ?? (input.detach ? 0 : null), started: true });
  },
});
