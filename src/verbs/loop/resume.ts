import { loopResult } from "../../contract/loop.js";
import { setLoop } from "../../services/runs/loops.js";
import { loopName } from "../shared/run-input.js";
import { defineVerb } from "../shared/verb.js";

export default defineVerb({
  summary: "Put a paused loop back on its schedule.",
  details: "The times that passed meanwhile are not made up for, except that of `--once-at`.",
  examples: [["Go on", "orcr loop resume triage"]],
  input: { name: loopName },
  positionals: ["name"],
  results: [loopResult],
  errors: ["not_found", "invalid_state"],
  run: async ({ name }, context) => setLoop(await context.connect(), name, "active"),
});
