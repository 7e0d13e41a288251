import { statusResult } from "../contract/status.js";
import { reportStatus } from "../services/status/report.js";
import { toggle } from "./shared/inputs.js";
import { defineVerb } from "./shared/verb.js";

export default defineVerb({
  summary: "Show the state of this ORCR_HOME and its hosts, and what is missing.",
  details: "Without `--check` it is `ok` whatever it finds. `result.advice` has each problem with its fix.",
  examples: [
    ["Check a new machine", "orcr status | jq .result.advice"],
    ["Check a host after upgrading it", "orcr status --check"],
  ],
  input: {
    check: toggle.describe(
      "Fail if a host doesn't answer, or its API differs from what orcr relies on. Also check each provider's login.",
    ),
  },
  results: [statusResult],
  errors: ["host_unavailable", "protocol_mismatch"],
  run: async (input, context) => reportStatus(await context.connect(), input),
});
