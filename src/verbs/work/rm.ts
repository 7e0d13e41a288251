import { z } from "zod/v3";
import { workItemsResult } from "../../contract/work.js";
import { getWorkItem } from "../../core/requests/checklist.js";
import { workItemView, workProgress } from "../../core/views/checklist.js";
import { dispatch } from "../../services/runtime/dispatch.js";
import { workItemId } from "../shared/inputs.js";
import { defineVerb } from "../shared/verb.js";

export default defineVerb({
  summary: "Delete checklist items.",
  details: "If any id is unknown, nothing is deleted. An agent that is working on an item goes on.",
  examples: [["Drop two items", "orcr work rm 3 4"]],
  input: { id: z.array(workItemId).min(1).describe("The items' ids.") },
  positionals: ["id"],
  results: [workItemsResult],
  errors: ["not_found"],
  async run(input, context) {
    const { runtime } = await context.connect();
    const ids = [...new Set(input.id)];
    const items = ids.map((id) => workItemView(runtime.store, getWorkItem(runtime.store, id)));
    dispatch(runtime, { type: "WorkItemsRemoved", ids });
    return { result: { items, progress: workProgress(items) } };
  },
});
