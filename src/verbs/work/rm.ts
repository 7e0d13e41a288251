import { z } from "zod/v3";
import { workItemsResult } from "../../contract/work.js";
import { getWorkItem, workItemView, workProgress } from "../../core/requests/checklist.js";
import { transition } from "../../services/runtime/dispatch.js";
import { defineVerb } from "../shared/verb.js";
import { workItemId } from "../shared/work-input.js";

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
    const items = transition(runtime, ({ store }) => {
      const found = [...new Set(input.id)].map((id) => workItemView(store, getWorkItem(store, id)));
      for (const { id } of found) store.checklist.remove(id);
      return found;
    });
    return { result: { items, progress: workProgress(items) } };
  },
});
