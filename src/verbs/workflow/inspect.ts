import { runResult } from "../../contract/run.js";
import { runReport } from "../../services/runs/views.js";
import { resolveRun } from "../../services/targets/runs.js";
import { runTarget } from "../shared/run-input.js";
import { defineVerb, TARGET_ERRORS } from "../shared/verb.js";

export default defineVerb({
  summary: "Show a run, with its steps and its checklist's progress.",
  details: "It succeeds whatever became of the run: `result.run.error` says why one did not complete.",
  examples: [["See how far it is", `orcr workflow inspect audit | jq -r '.result.steps[] | "\\(.status) \\(.path)"'`]],
  input: { run: runTarget },
  positionals: ["run"],
  results: [runResult],
  errors: [...TARGET_ERRORS],
  async run(input, context) {
    const call = await context.connect();
    return { result: runReport(call, resolveRun(call, input.run).id) };
  },
});
