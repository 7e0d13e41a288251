import { z } from "zod/v3";
import { workItemsResult } from "../../contract/work.js";
import { removeItems } from "../../services/checklist/items.js";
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
    return removeItems(await context.connect(), input.id);
  },
});
