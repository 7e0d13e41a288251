import { workItemResult } from "../../contract/work.js";
import { getWorkItem } from "../../core/requests/checklist.js";
import { workItemView } from "../../core/views/checklist.js";
import { redactOwn } from "../../services/runtime/call.js";
import { dispatch } from "../../services/runtime/dispatch.js";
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
    const call = await context.connect();
    const { runtime, caller } = call;
    const { title, note } = redactOwn(call, input);
    const id = dispatch(runtime, { type: "WorkItemAdded", caller, title, note: note ?? null });
    return { result: { item: workItemView(runtime.store, getWorkItem(runtime.store, id)) } };
  },
});
