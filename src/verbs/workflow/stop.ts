import { runResult } from "../../contract/run.js";
import { runReport } from "../../services/runs/views.js";
import { haltWorkflows } from "../../services/runs/workflows.js";
import { resolveRun } from "../../services/targets/runs.js";
import { runTarget } from "../shared/run-input.js";
import { defineVerb, TARGET_ERRORS } from "../shared/verb.js";

export default defineVerb({
  summary: "End a run for good, with its agents.",
  details: "It returns when their processes are gone. Agents started with `--detach` are spared.",
  examples: [["Give up on a run", "orcr workflow stop audit"]],
  input: { run: runTarget },
  positionals: ["run"],
  results: [runResult],
  errors: [...TARGET_ERRORS, "invalid_state", "timeout"],
  async run(input, context) {
    const call = await context.connect({ despiteConfig: true });
    const run = resolveRun(call, input.run);
    await haltWorkflows(call, [run], "stopped");
    return { result: runReport(call, run.id) };
  },
});
