import { runResult } from "../../contract/run.js";
import { runReport } from "../../services/runs/views.js";
import { haltWorkflows } from "../../services/runs/workflows.js";
import { resolveRun } from "../../services/targets/runs.js";
import { runTarget } from "../shared/run-input.js";
import { defineVerb, TARGET_ERRORS } from "../shared/verb.js";

export default defineVerb({
  summary: "Stop a run's command and interrupt its agents, so that it can be resumed.",
  details: "It returns when their processes are gone. A paused run costs nothing, and is never pruned.",
  examples: [["Pause before shutting the laptop", "orcr workflow pause audit"]],
  input: { run: runTarget },
  positionals: ["run"],
  results: [runResult],
  errors: [...TARGET_ERRORS, "invalid_state", "timeout"],
  async run(input, context) {
    const call = await context.connect({ despiteConfig: true });
    const run = resolveRun(call, input.run);
    await haltWorkflows(call, [run], "paused");
    return { result: runReport(call, run.id) };
  },
});
