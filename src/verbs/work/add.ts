import { workItemResult } from "../../contract/work.js";
import { addItem } from "../../services/checklist/items.js";
import { workNote, workTitle } from "../shared/inputs.js";
import { defineVerb } from "../shared/verb.js";

export default defineVerb({
  summary: "Add an item to the checklist of the caller's scope.",
  details:
    "It starts as `pending`. Give its id to `--work-item`, and its status follows that turn. A workflow's command " +
    "that adds a title again, as it does when resumed, gets the same item.",
  examples: [
    ["Plan a step", 'id=$(orcr work add "Migrate the tests" | jq .result.item.id)'],
    ["Hand it to an agent", 'orcr agent run --work-item "$id" "Migrate test/ to vitest"'],
  ],
  input: { title: workTitle.describe("What is to be done."), note: workNote.optional().describe("More about it.") },
  positionals: ["title"],
  results: [workItemResult],
  errors: ["limit_exceeded"],
  async run(input, context) {
    return addItem(await context.connect(), input);
  },
});
