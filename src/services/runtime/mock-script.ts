import { isAbsolute, resolve } from "node:path";
import { OrcrError } from "../../contract/errors.js";
import { scriptVariables } from "../../contract/variables.js";
import { requireUnconfined } from "../../core/rights/rights.js";
import { mock } from "../../providers/mock/index.js";
import type { Call } from "./call.js";

/**
 * Puts a call under a mock script, in which the mock stands in for every provider. A file that can't be used is refused
 * only when something is to start, so that agents can still be read and stopped.
 */
export async function underMockScript(call: Call, given: string): Promise<Call> {
  const { agent } = call.caller;
  if (call.env.ORCR_ALLOW_MOCK_PROVIDER !== "1" && !agent?.settings.mock_script) {
    throw new OrcrError("invalid_input", "ORCR_MOCK_SCRIPT is set, but the mock is not allowed. Nothing was started.", {
      hint: "Set ORCR_ALLOW_MOCK_PROVIDER=1 too, or unset ORCR_MOCK_SCRIPT to use the real providers.",
    });
  }
  // A script's @sh lines run outside any sandbox.
  if (agent?.provider !== mock.name) requireUnconfined(call.caller, "set ORCR_MOCK_SCRIPT");
  const file = isAbsolute(given) ? given : resolve(call.cwd(), given);
  const { readCues } = await import("../../providers/mock/agent/cues.js");
  const scriptFault = await readCues(file).then(
    () => undefined,
    (thrown: OrcrError) => thrown,
  );
  const env = { ...call.env, ...scriptVariables(file) };
  return { ...call, env, caller: { ...call.caller, mockScript: file }, scriptFault };
}
