import { z } from "zod/v3";
import { absolutePath } from "../../contract/path.js";
import { WORK_STATUSES, workItemsResult } from "../../contract/work.js";
import { workItemView, workProgress } from "../../core/views/checklist.js";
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
    const { runtime, caller } = await context.connect();
    const { store } = runtime;
    const scope = input.scope === undefined ? caller.scope : absolutePath(input.scope, caller).replace(/\/$/, "");
    const items = store.db.snapshot(() =>
      (input.all ? store.checklist.within(scope) : store.checklist.inScope(scope))
        .filter(({ status }) => input.status?.includes(status) ?? true)
        .map((item) => workItemView(store, item)),
    );
    return { result: { items, progress: workProgress(items) } };
  },
});
