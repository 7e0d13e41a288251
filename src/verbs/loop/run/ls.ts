import { runsResult } from "../../../contract/run.js";
import { runView } from "../../../core/views/runs.js";
import { resolveLoop } from "../../../services/targets/runs.js";
import { listInput, loopName, runFilter } from "../../shared/run-input.js";
import { defineVerb } from "../../shared/verb.js";

export default defineVerb({
  summary: "List a loop's runs, newest first.",
  examples: [["Find the failures", "orcr loop run ls triage --status failed,timed_out,lost"]],
  input: { name: loopName, ...listInput },
  positionals: ["name"],
  results: [runsResult],
  errors: ["not_found"],
  async run(input, context) {
    const call = await context.connect();
    const runs = call.runtime.store.runs.list({ ...runFilter(input), loop: resolveLoop(call, input.name).name });
    return { result: { runs: runs.map((run) => runView(call.runtime, run)) } };
  },
});
