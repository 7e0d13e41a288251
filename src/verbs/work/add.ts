import { workItemResult } from "../../contract/work.js";
import { addWorkItem, getWorkItem, workItemView } from "../../core/requests/checklist.js";
import { redactOwn } from "../../core/secrets/redaction.js";
import { transition } from "../../services/runtime/dispatch.js";
import { defineVerb } from "../shared/verb.js";
import { workNote, workTitle } from "../shared/work-input.js";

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
    const call = await context.connect();
    const { runtime, caller } = call;
    const { title, note } = redactOwn(call, input);
    const item = transition(runtime, (tx) =>
      workItemView(tx.store, getWorkItem(tx.store, addWorkItem(tx, caller, title, note ?? null))),
    );
    return { result: { item } };
  },
});
