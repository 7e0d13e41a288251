import { runsResult } from "../../contract/run.js";
import { runView } from "../../core/views/runs.js";
import { listRuns } from "../../services/targets/runs.js";
import { text } from "../shared/inputs.js";
import { listInput, runFilter } from "../shared/run-input.js";
import { defineVerb } from "../shared/verb.js";

export default defineVerb({
  summary: "List the runs of workflows and loops, newest first.",
  examples: [["Find what a restart has cut", "orcr workflow ls --status lost,paused | jq -r '.result.runs[].ref'"]],
  input: {
    pattern: text.optional().describe("A workflow's name, a run's path, or a pattern of either."),
    ...listInput,
  },
  positionals: ["pattern"],
  results: [runsResult],
  errors: [],
  async run(input, context) {
    const call = await context.connect();
    const runs = listRuns(call, input.pattern, runFilter(input));
    return { result: { runs: runs.map((run) => runView(call.runtime, run)) } };
  },
});
