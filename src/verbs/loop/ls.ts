import { loopsResult } from "../../contract/loop.js";
import { loopView } from "../../services/runs/views.js";
import { defineVerb } from "../shared/verb.js";

export default defineVerb({
  summary: "List the loops, each with its next time and its last run.",
  examples: [
    ["See what is scheduled", "orcr loop ls | jq '.result.loops[] | {name, next_at, last: .last_run.status}'"],
  ],
  input: {},
  results: [loopsResult],
  errors: [],
  async run(_input, context) {
    const { runtime } = await context.connect();
    return { result: { loops: runtime.store.loops.list().map((loop) => loopView(runtime, loop)) } };
  },
});
