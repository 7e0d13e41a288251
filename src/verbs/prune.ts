import { durationSchema } from "../contract/duration.js";
import { prune, pruningResult } from "../services/upkeep/prune.js";
import { toggle } from "./shared/inputs.js";
import { defineVerb } from "./shared/verb.js";

export default defineVerb({
  summary: "Delete the agents and runs that ended long ago, with their events and data.",
  details:
    "It covers the whole store. It keeps what is live, the steps of a run that is paused or otherwise kept, the " +
    "ancestors of what is live or recent, and an agent whose worktree holds work. The keys of what it deletes " +
    "are forgotten. Others can go on working meanwhile, and it is safe to interrupt.",
  examples: [
    ["See what would go", "orcr prune --older-than 30d --dry-run"],
    ["Keep a month", "orcr prune --older-than 30d"],
  ],
  input: {
    olderThan: durationSchema.describe("How long ago it must have ended, such as 30d. An m is a minute."),
    dryRun: toggle.describe("Delete nothing, and report what would be deleted."),
  },
  results: [pruningResult],
  errors: [],
  run: async ({ olderThan, dryRun = false }, context) =>
    prune(await context.connect({ despiteConfig: true }), olderThan, dryRun),
});
