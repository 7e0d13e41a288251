import { logResult } from "../../contract/run.js";
import { showLog } from "../../services/runs/show-log.js";
import { isAtRest } from "../../services/runs/views.js";
import { resolveRun } from "../../services/targets/runs.js";
import type { RunRow } from "../../store/runs.js";
import { logInput, runTarget } from "../shared/run-input.js";
import { defineVerb, TARGET_ERRORS } from "../shared/verb.js";

export default defineVerb({
  summary: "Read what a run's command has printed, on stdout and stderr, in all its executions.",
  details: "It gives at most the last megabyte; `result.runs[0].log` is the file. `--follow` ends when the run stops.",
  examples: [
    ["Read the end", "orcr workflow logs audit --tail 20 --format text"],
    ["Watch it", "orcr workflow logs audit --follow | jq -r '.text // empty'"],
  ],
  input: { run: runTarget, ...logInput },
  positionals: ["run"],
  needs: { wait: "follow" },
  results: [logResult],
  errors: [...TARGET_ERRORS, "timeout"],
  streams: true,
  async run(input, context) {
    const call = await context.connect();
    const { id, path } = resolveRun(call, input.run);
    const runs = (): RunRow[] => [call.runtime.store.runs.get(id)];
    return showLog(call, { runs, isOver: () => runs().every(isAtRest), command: `orcr workflow logs /${path}` }, input);
  },
});
