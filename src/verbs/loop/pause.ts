import { loopResult } from "../../contract/loop.js";
import { setLoop } from "../../services/runs/loops.js";
import { loopName } from "../shared/run-input.js";
import { defineVerb } from "../shared/verb.js";

export default defineVerb({
  summary: "Have a loop start no more runs until it is resumed.",
  details: "A run that is under way goes on. One that is queued is dropped.",
  examples: [["Pause for the holidays", "orcr loop pause triage"]],
  input: { name: loopName },
  positionals: ["name"],
  results: [loopResult],
  errors: ["not_found", "invalid_state"],
  run: async ({ name }, context) => setLoop(await context.connect({ despiteConfig: true }), name, "paused"),
});
