import { statusResult } from "../contract/status.js";
import { requireUnconfined } from "../core/rights/rights.js";
import { refuseInSandbox } from "../services/runtime/runtime.js";
import { reportStatus } from "../services/status/report.js";
import { toggle } from "./shared/inputs.js";
import { defineVerb } from "./shared/verb.js";

export default defineVerb({
  summary: "Show the state of this ORCR_HOME and its hosts, and what is missing.",
  details:
    "Without `--check` or `--self-test` it fails only if the config or the store can't be read. `result.advice` has each problem with its fix.",
  examples: [
    ["Check a new machine", "orcr status | jq .result.advice"],
    ["Check a host after upgrading it", "orcr status --check"],
    ["Prove that orcr works on this machine", "orcr status --self-test"],
  ],
  input: {
    check: toggle.describe(
      "Fail if a host doesn't answer, or its API differs from what orcr relies on. Also check each provider's login.",
    ),
    selfTest: toggle.describe(
      "Run turns with the mock on each installed host, in a temporary home and session, and fail if any check does.",
    ),
  },
  results: [statusResult],
  errors: ["host_unavailable", "protocol_mismatch"],
  async run(input, context) {
    const call = await context.connect();
    if (!input.selfTest) return reportStatus(call, input);
    refuseInSandbox(call.runtime);
    requireUnconfined(call.caller, "run the self-test");
    const { withSelfTest } = await import("../services/self-test/index.js");
    return withSelfTest(call, await reportStatus(call, input));
  },
});
