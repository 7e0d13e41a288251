import { turnResult } from "../../contract/turn.js";
import { resumeAgent, warnOfDroppedCheck } from "../../services/start/start.js";
import { resolveTarget } from "../../services/targets/agents.js";
import { awaitStarted } from "../../services/waits/await-turns.js";
import { target, toggle } from "../shared/inputs.js";
import { promptInput, readPrompt } from "../shared/prompt-input.js";
import { TURN_ERRORS, turnInput, turnRequest, waitInput, waiting } from "../shared/turn-input.js";
import { defineVerb, TARGET_ERRORS } from "../shared/verb.js";

export default defineVerb({
  summary: "Give an agent a follow-up turn in the same session, and wait for it.",
  details:
    "The agent keeps the settings that it started with, and takes this caller's environment. One that ended " +
    "`completed` or `reaped` comes back. If its session is gone the turn fails; it never starts afresh.",
  examples: [["Follow up", 'orcr agent resume review/auth "Now fix it"']],
  input: {
    target,
    ...promptInput,
    recover: toggle.describe("Go on although its last turn failed, timed out, was killed or was lost."),
    ...turnInput,
    ...waitInput,
  },
  positionals: ["target", "prompt"],
  results: [turnResult],
  errors: [...TARGET_ERRORS, "path_in_use", "key_conflict", ...TURN_ERRORS],
  streams: "turns",
  async run(input, context) {
    const request = await turnRequest(input, await readPrompt(input, context), context);
    const call = await context.connect();
    const agent = resolveTarget(call, input.target);
    warnOfDroppedCheck(call, agent, request);
    const started = await resumeAgent(call, agent, request, input.recover ?? false, input.fallback);
    return awaitStarted(call, started, waiting(input, request.options));
  },
});
