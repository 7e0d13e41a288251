import { z } from "zod/v3";
import { OrcrError } from "../../contract/errors.js";
import { WORK_STATUSES, workItemResult } from "../../contract/work.js";
import { changeItem } from "../../services/checklist/items.js";
import { workItemId, workNote, workTitle } from "../shared/inputs.js";
import { defineVerb } from "../shared/verb.js";

export default defineVerb({
  summary: "Change a checklist item's status, title or note.",
  details: "An item whose status is set stops following its turn. The turn itself goes on.",
  examples: [
    ["Tick an item off", "orcr work set 3 completed"],
    ["Say why it is stuck", 'orcr work set 3 blocked --note "Needs the staging key"'],
  ],
  input: {
    id: workItemId,
    status: z.enum(WORK_STATUSES).optional().describe("Its new status."),
    title: workTitle.optional().describe("Its new title."),
    note: workNote.optional().describe("Its new note."),
  },
  positionals: ["id", "status"],
  results: [workItemResult],
  errors: ["not_found"],
  async run({ id, status, title, note }, context) {
    if (!(status ?? title ?? note)) {
      throw new OrcrError("usage", "Nothing to change was given.", {
        hint: `Give a status (${WORK_STATUSES.join(", ")}), --title or --note.`,
      });
    }
    return changeItem(await context.connect(), { id, status, title, note });
  },
});
