import { runResult } from "../../../contract/run.js";
import { runLoopNow } from "../../../services/runs/loops.js";
import { awaitRun } from "../../../services/runs/workflows.js";
import { wait } from "../../shared/inputs.js";
import { loopName, RUN_ERRORS } from "../../shared/run-input.js";
import { defineVerb } from "../../shared/verb.js";

export default defineVerb({
  summary: "Start a run of a loop now, apart from its schedule, and return.",
  details: "The run is the same as a scheduled one, and the loop's `--overlap` holds. The loop may be paused.",
  examples: [["Try a new loop", "orcr loop run start triage --wait 10m | jq -r .result.stdout"]],
  input: { name: loopName, wait: wait.describe("Wait this long for the run.") },
  positionals: ["name"],
  results: [runResult],
  errors: ["not_found", "invalid_state", ...RUN_ERRORS],
  streams: "turns",
  async run({ name, wait: waitMs = 0 }, context) {
    const call = await context.connect();
    return awaitRun(call, runLoopNow(call, name), { waitMs, started: true });
  },
});
