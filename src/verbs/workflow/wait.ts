import { runResult } from "../../contract/run.js";
import { awaitRun } from "../../services/runs/workflows.js";
import { resolveRun } from "../../services/targets/runs.js";
import { wait, waitAlias } from "../shared/inputs.js";
import { RUN_ERRORS, runTarget } from "../shared/run-input.js";
import { defineVerb, TARGET_ERRORS } from "../shared/verb.js";

export default defineVerb({
  summary: "Wait until a run has completed, failed, or been paused or stopped.",
  details: "The envelope is the one that `workflow run` would have given. A signal ends only the waiting.",
  examples: [["Collect a detached run", "orcr workflow wait audit | jq -r .result.stdout"]],
  input: { run: runTarget, wait, timeout: waitAlias },
  positionals: ["run"],
  exclusive: [["wait", "timeout"]],
  results: [runResult],
  errors: [...TARGET_ERRORS, "invalid_state", ...RUN_ERRORS],
  streams: "turns",
  async run(input, context) {
    const call = await context.connect();
    return awaitRun(call, resolveRun(call, input.run), { waitMs: input.wait ?? input.timeout ?? null, started: false });
  },
});
