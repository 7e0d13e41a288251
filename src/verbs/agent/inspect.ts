import { z } from "zod/v3";
import { inspectAgent, inspectionResult } from "../../services/agents/inspect.js";
import { index, target, toggle, wait, waitAlias } from "../shared/inputs.js";
import { defineVerb, TARGET_ERRORS } from "../shared/verb.js";

export default defineVerb({
  summary: "Show an agent, its newest turn and its events.",
  details: "It is `ok` whatever became of the turn, which `result.turn.error` tells.",
  examples: [
    ["See what is new", "orcr agent inspect review/auth --since 12"],
    ["Watch a turn", "orcr agent inspect review/auth --follow"],
  ],
  input: {
    target,
    since: index.optional().describe("Only the events after this seq."),
    follow: toggle.describe("Stream the events until the turn settles or blocks, or as --wait-for says."),
    waitFor: z.enum(["blocked", "done"]).optional().describe("Wait until the turn has blocked or ended, or has ended."),
    wait,
    timeout: waitAlias,
  },
  positionals: ["target"],
  exclusive: [["wait", "timeout"]],
  results: [inspectionResult],
  errors: [...TARGET_ERRORS, "timeout", "invalid_state", "unsupported", "host_unavailable", "protocol_mismatch"],
  streams: "turns",
  run: async (input, context) => inspectAgent(await context.connect(), { ...input, wait: input.wait ?? input.timeout }),
});
