import { z } from "zod/v3";
import { WORK_STATUSES, workItemsResult } from "../../contract/work.js";
import { listItems } from "../../services/checklist/items.js";
import { commaList, text, toggle } from "../shared/inputs.js";
import { defineVerb } from "../shared/verb.js";

export default defineVerb({
  summary: "List a checklist, oldest item first.",
  examples: [
    ["See what needs attention", "orcr work ls --status blocked"],
    ["See a workflow run's", "orcr work ls /release/r82c9s --all"],
  ],
  input: {
    scope: text
      .optional()
      .describe("Whose checklist: a run's path, an agent's directory, or /. Default: the caller's."),
    all: toggle.describe("Also list those of the scopes below it."),
    status: commaList(z.enum(WORK_STATUSES)).optional().describe("Only items with one of these statuses."),
  },
  positionals: ["scope"],
  results: [workItemsResult],
  errors: [],
  async run(input, context) {
    return listItems(await context.connect(), input);
  },
});
