import { loopResult } from "../../contract/loop.js";
import { setLoop } from "../../services/runs/loops.js";
import { loopName } from "../shared/run-input.js";
import { defineVerb } from "../shared/verb.js";

export default defineVerb({
  summary: "Delete a loop, and the environment that was saved for it.",
  details: "A run that is under way goes on; `loop run stop` ends it. Past runs and the data directory stay.",
  examples: [["Delete a loop", "orcr loop rm triage"]],
  input: { name: loopName },
  positionals: ["name"],
  results: [loopResult],
  errors: ["not_found"],
  run: async ({ name }, context) => setLoop(await context.connect({ despiteConfig: true }), name, "removed"),
});
