import { awaitAgents, turnsResult } from "../../services/waits/await-agents.js";
import { count, targets, toggle, waitAlias } from "../shared/inputs.js";
import { TURN_ERRORS, waitInput, waiting } from "../shared/turn-input.js";
import { defineVerb, TARGET_ERRORS } from "../shared/verb.js";

export default defineVerb({
  summary: "Wait until each agent's newest turn, queued messages included, settles or blocks.",
  details:
    "A turn that settled before the call counts. If any failed, the error is the first one's, and `result.turns` " +
    "still has them all. A signal ends only the waiting.",
  examples: [
    ["Wait for a group", "orcr agent wait 'review/*' | jq -r '.result.turns[].text'"],
    ["Take results as they come", "orcr agent wait 'review/*' --any --new"],
  ],
  input: {
    target: targets,
    any: toggle.describe("Return as soon as one has, with those that have."),
    new: toggle.describe("Skip what this caller has already received. With nothing left, turns is empty."),
    tree: toggle.describe("Also wait until all their descendants are quiet."),
    turn: count.optional().describe("That turn of each agent, not its newest."),
    ...waitInput,
    timeout: waitAlias,
  },
  positionals: ["target"],
  exclusive: [["wait", "timeout"]],
  results: [turnsResult],
  errors: [...TARGET_ERRORS, ...TURN_ERRORS],
  streams: "turns",
  run: async (input, context) =>
    awaitAgents(await context.connect(), input, waiting({ ...input, wait: input.wait ?? input.timeout })),
});
