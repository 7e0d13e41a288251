import { runsResult } from "../../../contract/run.js";
import { runView } from "../../../core/views/runs.js";
import { haltWorkflows } from "../../../services/runs/workflows.js";
import { runsToStop } from "../../../services/targets/runs.js";
import { text } from "../../shared/inputs.js";
import { defineVerb, TARGET_ERRORS } from "../../shared/verb.js";

export default defineVerb({
  summary: "End a loop's runs that are running or queued, with their agents.",
  details: "The loop keeps its schedule. If it has no such run, `result.runs` is empty.",
  examples: [["End a run that is going nowhere", "orcr loop run stop triage"]],
  input: { target: text.describe("The loop's name, or the path or UUID of one run.") },
  positionals: ["target"],
  results: [runsResult],
  errors: [...TARGET_ERRORS, "invalid_state", "timeout"],
  async run({ target }, context) {
    const call = await context.connect({ despiteConfig: true });
    const { runtime } = call;
    const stopped = runsToStop(call, target);
    await haltWorkflows(call, stopped, "stopped");
    return { result: { runs: stopped.map(({ id }) => runView(runtime, runtime.store.runs.get(id))) } };
  },
});
